"""Every setting. A type's description finishes "it must be ..." in an error; the page goes by its title."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from bimac.language import Language
from bimac.settings.outputs import Name, Output

_ADDRESS = r"https?://[\w.{}\[\]:-]+"

Pin = Annotated[int, Meta(ge=0, le=27, description="a BCM pin number up to 27, without quotes")]
Port = Annotated[int, Meta(ge=1, le=65535, title="port", description="a port number, without quotes")]
Line = Annotated[
    str, Meta(pattern=r"\A[^\x00-\x1f]{0,200}\Z", title="line", description="one line of text in quotes")
]
Secret = Annotated[
    str,
    Meta(
        pattern=r"\A[ -~]{0,500}\Z",
        title="secret",
        description="ASCII text in quotes",
        extra={"secret": True},
    ),
]
Host = Annotated[
    str, Meta(pattern=r"\A[\w.:-]*\Z", title="host", description="a bare host name, like smtp.example.com")
]
Url = Annotated[
    str,
    Meta(
        pattern=rf"\A({_ADDRESS}(/[\w./{{}}-]*)?)?\Z",
        title="url",
        description="an address that starts with http:// or https://",
    ),
]
LinkTemplate = Annotated[
    str,
    Meta(
        pattern=r"\A(https?://[\w.:-]+/\S*\{query\}\S*)?\Z",
        title="link",
        description="a web address with {query} in it",
    ),
]
Email = Annotated[
    str, Meta(pattern=r"\A([!-?A-~]+@[\w.-]+)?\Z", title="email", description="an email address")
]
Region = Literal["", "us", "uk", "cn"]
Hardware = Literal["auto", "usb", "respeaker-v1", "respeaker-v2", "whisplay", "aiy-voice-hat", "laptop"]
DeviceKind = Literal["light", "fan", "plug", "climate", "blind", "vacuum", "television", "door"]


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    def __repr__(self) -> str:
        """Without values, so that no log or traceback can hold a secret."""
        return f"<{type(self).__name__}>"


class Defaults(Section, frozen=True):
    """What fills an argument that was not said."""

    text_recipient: Line = ""
    email_recipient: Line = ""
    delivery_address: Line = ""
    emergency_contact: Line = ""


class Smtp(Section, frozen=True):
    host: Host = ""
    port: Port = 587
    security: Literal["auto", "starttls", "tls"] = "auto"
    username: Line = ""
    password: Secret = ""
    sender: Email = ""

    def __post_init__(self) -> None:
        if self.host and "@" not in (self.sender or self.username):
            raise ValueError("needs `sender`, the address that mail comes from")


class SmsGateway(Section, frozen=True):
    url: Url = ""
    username: Line = ""
    password: Secret = ""


class Twilio(Section, frozen=True):
    account: Annotated[
        str,
        Meta(pattern=r"\A(AC\w+)?\Z", title="account", description="an account SID, which starts with AC"),
    ] = ""
    token: Secret = ""
    sender: Line = ""
    url: Url = "https://api.twilio.com"

    def __post_init__(self) -> None:
        if self.account and not self.sender:
            raise ValueError("needs `sender`, your Twilio number")


class Search(Section, frozen=True):
    tavily_key: Secret = ""
    searxng_url: Url = ""
    tavily_url: Url = "https://api.tavily.com"
    wikipedia_url: Url = "https://{language}.wikipedia.org"
    wikipedia_contact: Annotated[
        str, Meta(pattern=r"\A[!-'*-~]{0,200}\Z", description="an email address or a web address")
    ] = ""

    @property
    def has_public_wikipedia(self) -> bool:
        return self.wikipedia_url == Search().wikipedia_url


class Weather(Section, frozen=True):
    place: Line = ""
    units: Literal["", "metric", "imperial"] = ""
    url: Url = ""
    places_url: Url = ""


class Shops(Section, frozen=True):
    preset: Region = ""
    goods: LinkTemplate = ""
    groceries: LinkTemplate = ""
    meals: LinkTemplate = ""


class HomeAssistant(Section, frozen=True):
    url: Url = ""
    token: Secret = ""
    allowed: tuple[DeviceKind, ...] = ()


class Push(Section, frozen=True):
    topic: Annotated[
        str,
        Meta(
            pattern=r"\A([-_A-Za-z0-9]{16,64})?\Z",
            title="topic",
            description="16 to 64 random letters and digits, since anyone who guesses it can read it",
            extra={"secret": True, "shown": True},  # The owner needs it in order to subscribe.
        ),
    ] = ""
    token: Secret = ""
    url: Url = "https://ntfy.sh"


class Settings(Section, frozen=True):
    language: Language = "en"
    script: Literal["simplified", "traditional"] = "simplified"
    region: Region = ""
    hardware: Hardware = "auto"
    button_pin: Pin = 0
    light_pin: Pin = 0
    """0 leaves it to the board."""
    camera: Line = ""
    camera_rotation: Literal[0, 90, 180, 270] = 0
    microphone: Line = ""
    speaker: Line = ""
    log_level: Literal["info", "debug"] = "info"
    page_host: Host = "0.0.0.0"
    page_port: Port = 8484
    watch_minutes: Annotated[
        int, Meta(ge=1, le=720, title="minutes", description="from 1 to 720, without quotes")
    ] = 30
    defaults: Defaults = Defaults()
    email: Smtp = Smtp()
    sms_gateway: SmsGateway = SmsGateway()
    twilio: Twilio = Twilio()
    search: Search = Search()
    weather: Weather = Weather()
    shops: Shops = Shops()
    home_assistant: HomeAssistant = HomeAssistant()
    push: Push = Push()
    outputs: dict[Name, Output] = {}

    def __post_init__(self) -> None:
        pins = [output.pin for output in self.outputs.values()]
        if len(set(pins)) < len(pins):
            raise ValueError("two outputs have the same `pin`")
