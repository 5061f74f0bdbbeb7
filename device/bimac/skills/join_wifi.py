"""Offered when the photo holds a Wi-Fi QR code. It has no functional token, since no words ask for it."""

import zxingcpp
from PIL import Image

from bimac.language import Text
from bimac.services.wifi import Network, from_qr
from bimac.settings import paths
from bimac.skills.context import Context
from bimac.skills.shared.phone import HOW_TO_PAIR
from bimac.skills.skill import Args, Outcome, Proposal, Result, Skill
from bimac.system.wifi_helper import ask_to_join

QR_ONLY = zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode)


def network_in(photo: Image.Image) -> Network | None:
    """None too on a machine whose Wi-Fi is not bimac's to change."""
    if not paths.WIFI_SOCKET.exists():
        return None
    codes = zxingcpp.read_barcodes(photo, formats=QR_ONLY, text_mode=zxingcpp.TextMode.Plain)
    return next(filter(None, (from_qr(code.text) for code in codes)), None)


def skill_for(network: Network) -> Skill:
    """The password stays in here, out of the arguments, which are logged and stored."""
    name = network.name

    def join() -> Result:
        joined = ask_to_join(network)
        if joined:
            return Result(Outcome.DONE, Text(f"I joined {name}.", f"已连上{name}。") + HOW_TO_PAIR)
        if joined is None:
            return Result(
                Outcome.UNKNOWN, Text(f"I can't tell if I joined {name}.", f"不确定是否连上了{name}。")
            )
        reason = Text(
            "It may be out of range, or its password has changed.", "可能信号太弱，或者密码已更改。"
        )
        return Result(Outcome.FAILED, Text(f"I couldn't join {name}.", f"没能连上{name}。") + reason)

    def act(args: Args, context: Context) -> Proposal:
        offer = Text(f"Join the Wi-Fi network {name}?", f"要连接无线网络{name}吗？")
        warning = Text("", "") if network.password else Text("It has no password.", "它没有密码。")
        return Proposal(offer + warning, join)

    return Skill(name="join_wifi", arguments=(), examples=(), act=act, confirms=True)
