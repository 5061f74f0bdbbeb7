from urllib.parse import quote

from bimac.language import Text
from bimac.parsing.recipients import email_addresses
from bimac.services.delivery import is_set_up
from bimac.skills.shared.recipients import AddressBook
from bimac.skills.shared.sending import content, draft, send
from bimac.skills.signature import REFERS_TO, Glance, Recipient, Said
from bimac.skills.skill import Args, Context, Missing, Proposal, Response, Skill
from bimac.step import Source


def is_about_photo(context: Context) -> bool:
    """Only the words around the message count: "the photo was lovely" attaches nothing."""
    if context.step.args["message_body"].source is Source.RESULT:
        return False
    return "message_body" in context.seen or bool(context.scene and context.detail("refers_to") == "photo")


def act(args: Args, context: Context) -> Response:
    can_send = is_set_up("email", context.settings)
    book = AddressBook("recipient_email", "email", context.store.contacts)
    said = str(args["recipient_email"]) or context.settings.defaults.email_recipient
    to = book.resolve(said, may_be_unknown=not can_send)
    if isinstance(to, Missing):
        return to
    photo = context.photo.jpeg() if is_about_photo(context) else None
    # Whatever the camera happened to face is no subject for a message that is not about it.
    subject = context.named(args, "subject") if photo or "subject" not in context.seen else ""
    body = content(args, "message_body", context)

    read_back = (
        Text(f"An email to {to}.", f"发邮件给{to}。")
        if can_send
        else Text(f"A draft email to {to}.", f"写邮件草稿给{to}。")
    )
    if subject:
        read_back += Text(f"Subject: {subject}", f"主题是：{subject}").stopped()
    if body:
        read_back += Text(f"Message: {body}", f"内容是：{body}").stopped()
    if can_send:
        if photo:
            read_back += Text("With the photo attached.", "附上这张照片。")
        return Proposal(read_back, lambda: send(context, "email", to, subject, body, photo))
    if photo:
        read_back += Text(
            "The photo will be beside it, for you to attach.", "照片会放在草稿旁边，需要你自己添加。"
        )
    url = (
        f"mailto:{quote(to.address, safe='@')}?subject={quote(subject, safe='')}&body={quote(body, safe='')}"
    )
    return Proposal(read_back, lambda: draft(context, "email", to, f"{subject}\n{body}".strip(), url, photo))


SKILL = Skill(
    name="send_email",
    token=1,
    purpose=Text("send an email", "发邮件"),
    arguments=(
        Recipient("recipient_email", email_addresses),
        Said("subject", else_seen=Glance.NAME),
        Said("message_body", else_seen=Glance.DESCRIPTION, else_result=True),
    ),
    details=(REFERS_TO,),
    examples=("Email this to ana@example.com, titled Broken hinge", "把这个用邮件发给小李，主题是样品"),
    confirms=True,
    rehearses=True,
    act=act,
)
