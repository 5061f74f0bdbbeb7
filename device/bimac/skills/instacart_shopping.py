from bimac.language import Text
from bimac.parsing.numbers import counts
from bimac.skills.shared.asking import ask_for_value
from bimac.skills.shared.shopping import propose_link
from bimac.skills.signature import Glance, Number, Said
from bimac.skills.skill import Args, Context, Response, Skill


def act(args: Args, context: Context) -> Response:
    if not (count := args["number_of_order"]):
        return ask_for_value(Text("How many?", "要多少？"), "number_of_order", counts, context)
    return propose_link(
        "groceries", args, "product_name", context, Text(f"Quantity: {count}.", f"数量：{count}。")
    )


SKILL = Skill(
    name="instacart_shopping",
    token=7,
    sells="grocery",
    purpose=Text("order groceries", "买生鲜"),
    arguments=(Said("product_name", else_seen=Glance.NAME), Number("number_of_order", counts, default=1)),
    examples=("Add four lemons to my grocery order", "从超市买两盒牛奶"),
    confirms=True,
    rehearses=True,
    informs=True,
    act=act,
)
