from bimac.language import Text
from bimac.skills.shared.shopping import propose_link
from bimac.skills.signature import Choice, Glance, Said
from bimac.skills.skill import Skill

CATEGORIES = (
    *("appliances", "beauty", "books", "computers", "electronics", "fashion", "garden", "grocery"),
    *("health", "home", "office", "pets", "sports", "tools", "toys", "other"),
)

SKILL = Skill(
    name="amazon_purchase",
    token=3,
    sells="product",
    purpose=Text("find it in a shop", "在商店里找它"),
    arguments=(
        Said("product_description", else_seen=Glance.DESCRIPTION),
        Choice("product_category", CATEGORIES),
    ),
    examples=("Get me a desk lamp from Amazon", "在亚马逊上买个同款"),
    confirms=True,
    rehearses=True,
    informs=True,
    # The link searches every department: a wrong category would hide the product.
    act=lambda args, context: propose_link("goods", args, "product_description", context),
)
