"""Offered when the photo holds a Wi-Fi QR code. It has no phrases and no token, since no words ask for it."""

from bimac.language import NOTHING, Text
from bimac.services.wifi import Network, ask_to_join, from_qr
from bimac.settings import paths
from bimac.skills.shared.phone import HOW_TO_PAIR
from bimac.skills.signature import Seen
from bimac.skills.skill import Args, Context, Outcome, Proposal, Response, Result, Skill, Understand, failed
from bimac.step import Arg, Source, Step


def network_in(context: Context) -> Network | None:
    """None too on a machine whose Wi-Fi is not bimac's to change."""
    codes = context.scene.codes if context.scene and paths.WIFI_SOCKET.exists() else []
    return next(filter(None, map(from_qr, codes)), None)


def claim(context: Context, understand: Understand) -> Step | None:
    """The password stays in the photo, out of the arguments, which are logged and stored."""
    asks_nothing = context.step.skill == "none" or not context.request
    if asks_nothing and (network := network_in(context)):
        return Step(SKILL.name, {"network": Arg(network.name, Source.SEEN)})
    return None


def join(network: Network) -> Result:
    name, joined = network.name, ask_to_join(network)
    if joined:
        return Result(Outcome.DONE, Text(f"I joined {name}.", f"已连上{name}。") + HOW_TO_PAIR)
    if joined is None:
        return Result(Outcome.UNKNOWN, Text(f"I can't tell if I joined {name}.", f"不确定是否连上了{name}。"))
    reason = Text("It may be out of range, or its password has changed.", "可能信号太弱，或者密码已更改。")
    return Result(Outcome.FAILED, Text(f"I couldn't join {name}.", f"没能连上{name}。") + reason)


def act(args: Args, context: Context) -> Response:
    if not (network := network_in(context)):
        return failed("I see no Wi-Fi code.", "我没看到Wi-Fi二维码。")
    offer = Text(f"Join the Wi-Fi network {network.name}?", f"要连接无线网络{network.name}吗？")
    warning = NOTHING if network.password else Text("It has no password.", "它没有密码。")
    return Proposal(offer + warning, lambda: join(network))


SKILL = Skill(
    name="join_wifi", arguments=(Seen("network"),), examples=(), confirms=True, act=act, claim=claim
)
