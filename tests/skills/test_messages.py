"""Email and texts, from `bimac ask` to the server."""

import io
import time
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
import trustme
from aiosmtpd.smtp import AuthResult
from PIL import Image

from bimac.agent import follow_up
from bimac.services import delivery, smtp
from bimac.services.delivery import Delivery
from bimac.services.network import RefusedError
from bimac.store import clock
from bimac.store.contacts import Contact
from bimac.store.outbox import State
from servers import HANG_UP, MailServer, Twilio
from support import free_port

EMAIL = "Send an email to ana@example.com saying the photo was lovely"
TEXT = "Text 555-010-4477 that the gate is open"


@pytest.fixture
def retry(home, monkeypatch):
    monkeypatch.setattr(delivery, "FIRST_RETRY_SECONDS", 0)

    def retry():
        Delivery(home.store, home.settings.load()).deliver_due()
        return home.store.outbox.where()[0].state

    return retry


@pytest.fixture
def twilio(home, web):
    home.settings.change((twilio := Twilio(web)).settings)
    return twilio


def test_an_email_in_words_has_no_photo(ask, mail):
    done = ask(EMAIL, "cat")
    assert done.outcome == "done"
    assert (
        done.reply == "An email to ana@example.com. Message: the photo was lovely. "
        "The email to ana@example.com was sent."
    )
    (sent,) = mail.received
    assert (sent.to, mail.bodies(), list(sent.message.iter_attachments())) == (
        ["ana@example.com"],
        ["the photo was lovely"],
        [],
    )


@pytest.mark.parametrize(
    ("text", "says", "subject"),
    [
        ("Email this to ana@example.com with the subject New lodger", "photo attached", "New lodger"),
        ("Email this photo to ana@example.com saying he is back", "photo attached", "cat"),
        ("把这张照片用邮件发给ana@example.com", "附上这张照片", "猫"),
    ],
)
def test_an_email_about_the_photo_carries_it(ask, mail, photos, text, says, subject):
    assert says in ask(text, "cat").reply
    message = mail.received[0].message
    (attachment,) = message.iter_attachments()
    assert message["Subject"] == subject
    assert Image.open(io.BytesIO(attachment.get_content())).size == photos["cat"].size


@pytest.mark.parametrize(
    "subject", ["a\r\nBcc: eve@example.com", "=?utf-8?q?a=0D=0ABcc:_eve@example.com?=", "长" * 200]
)
def test_a_subject_stays_text(home, mail, retry, subject):
    home.store.outbox.add("email", "", "ana@example.com", subject, "one\n.\nRCPT TO:<eve@example.com>", None)
    assert retry() == "sent"
    (sent,) = mail.received
    assert (sent.to, sent.message["Bcc"]) == (["ana@example.com"], None)
    assert sent.message["Subject"].split() == subject.split()


@pytest.mark.parametrize(("security", "outcome", "logins"), [("tls", "done", 1), ("none", "failed", 0)])
def test_a_password_goes_only_over_tls(ask, home, tmp_path, monkeypatch, security, outcome, logins):
    with MailServer(tmp_path / "ca.pem", security) as server:
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        home.settings.change(server.settings)
        assert (ask(EMAIL).outcome, server.logins) == (outcome, logins)


def test_an_unverified_server_gets_nothing(ask, mail, tmp_path):
    trustme.CA().cert_pem.write_to_path(tmp_path / "ca.pem")
    done = ask(EMAIL)
    assert (done.outcome, mail.logins) == ("queued", 0)
    assert "couldn't verify the certificate" in done.reply


def test_a_wrong_password_is_spoken(ask, home, mail):
    home.settings.change({"email.password": "wrong"})
    done = ask(EMAIL)
    assert done.outcome == "failed"
    assert done.reply.endswith("was not sent. The mail server rejected my login. Check the settings.")


def test_a_server_that_hangs_up_on_a_wrong_password_has_still_rejected_it(home, mail, retry):
    def refuse(server, *login):
        server.transport.write(b"535 5.7.8 Bad credentials\r\n")
        server.transport.close()
        return AuthResult(success=False, handled=True)

    mail._controller.SMTP_kwargs["authenticator"] = refuse
    home.store.outbox.add("email", "", "ana@example.com", "", "hi", None)
    assert (retry(), "rejected my login" in home.store.outbox.where()[0].reason_en) == ("failed", True)


def test_the_mail_test_fails_where_a_mail_would(home, mail):
    smtp.check(home.settings.load().email)
    home.settings.change({"email.sender": "me@example.com", "email.username": None})
    with pytest.raises(RefusedError, match="rejected my login"):
        smtp.check(home.settings.load().email)
    assert mail.received == []


@pytest.mark.parametrize(
    ("hours_off", "is_ever_set", "state"),
    [(0.1, True, "accepted"), (72, True, "expired"), (0.1, False, "expired")],
)
def test_a_text_from_before_the_boot_waits_for_the_clock(
    home, gateway, retry, monkeypatch, hours_off, is_ever_set, state
):
    home.store.outbox.add("sms_gateway", "", "5550104477", "", "hi", None)
    monkeypatch.setattr(clock, "boot_id", lambda: "a later boot")
    monkeypatch.setattr(clock, "is_synchronised", lambda: False)
    uptime = time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda booted=uptime(): uptime() - booted)  # noqa: B008
    assert (retry(), gateway.texts) == ("queued", {})
    home.store.database.run("UPDATE outbox SET at = at - ?", hours_off * 3600)
    monkeypatch.setattr(clock, "is_synchronised", lambda: is_ever_set)
    monkeypatch.setattr(time, "monotonic", lambda: uptime() + 3 * 3600)
    assert (retry(), len(gateway.texts)) == (state, state == "accepted")


def test_twilio_gets_a_number_with_its_country(home, twilio, retry):
    home.settings.change({"region": "uk"})
    home.store.outbox.add("twilio", "", "07700900111", "", "hi", None)
    retry()
    assert [text["To"] for text in twilio.texts] == ["+447700900111"]


def test_only_a_message_that_did_not_go_can_be_retried(home, gateway, retry):
    outbox = home.store.outbox
    keys = {state: outbox.add("sms_gateway", "", "5550104477", "", state, None) for state in State}
    for state, key in keys.items():
        outbox.move(key, State.QUEUED, state)
    assert [state for state, key in keys.items() if outbox.retry(key)] == ["failed", "cancelled", "expired"]
    assert outbox.get(keys[State.FAILED]) is None
    retry()
    assert {"failed", "cancelled", "expired"} <= set(gateway.bodies())


@pytest.mark.parametrize(
    ("step", "reply", "outcome", "later", "copies"),
    [
        ("recipient_reply", "550 No such user", "failed", "failed", 0),
        ("recipient_reply", "451 Try later", "queued", "sent", 1),
        ("data_reply", "452 No room", "queued", "sent", 1),
        ("data_reply", "554 Spam", "failed", "failed", 0),
        ("data_reply", HANG_UP, "unknown", "unknown", 1),
    ],
)
def test_smtp_failures(ask, mail, retry, step, reply, outcome, later, copies):
    setattr(mail, step, reply)
    assert ask(EMAIL).outcome == outcome
    setattr(mail, step, "250 OK")
    assert (retry(), len(mail.received)) == (later, copies)


@pytest.fixture
def offline(ask, home, mail):
    """An email that was confirmed with no network, which has since come back."""
    home.settings.change({"email.port": free_port()})
    assert ask(EMAIL).outcome == "queued"
    home.settings.change(mail.settings)
    return home.store.outbox.where()[0]


def test_an_offline_message_waits_and_goes_once(offline, mail, retry):
    assert (retry(), retry(), len(mail.received)) == ("sent", "sent", 1)


def test_a_cancel_wins_even_after_the_login(offline, home, mail, retry):
    async def cancel_meanwhile(server, session, envelope, address, options):
        home.store.outbox.move(offline.key, State.QUEUED, State.CANCELLED)
        envelope.rcpt_tos.append(address)
        return "250 OK"

    mail.handle_RCPT = cancel_meanwhile
    assert (retry(), mail.logins, mail.received) == ("cancelled", 1, [])


def test_a_message_expires_and_the_owner_is_told(offline, ask, home, mail, retry):
    home.store.outbox.database.run("UPDATE outbox SET uptime = uptime - 25 * 3600, at = at - 25 * 3600")
    assert (retry(), mail.received) == ("expired", [])
    assert ask("What time is it?").reply.endswith("was not sent. It waited too long to be sent.")


def test_drafts_keep_the_words_as_text(ask, home):
    text = ask("Text 555-010-4477 saying salt & pepper are 50% off")
    assert (text.outcome, text.link) == (
        "handed_off",
        "sms:5550104477?&body=salt%20%26%20pepper%20are%2050%25%20off",
    )
    mail = ask("Email this to ana@example.com with the subject R&D", "cat")
    assert parse_qs(urlsplit(mail.link).query)["subject"] == ["R&D"]
    assert [(link.kind, link.has_photo) for link in home.store.links.where()] == [
        ("email", True),
        ("text", False),
    ]


def test_a_draft_for_a_stranger_has_no_number(ask):
    done = ask("给小王发短信说我快到了")
    assert unquote(done.link) == "sms:?&body=我快到了"
    assert "联系人里没有小王" in done.reply


@pytest.mark.parametrize(
    ("report", "state"), [("Pending", "accepted"), ("Delivered", "sent"), ("Failed", "failed")]
)
def test_a_text_through_the_gateway(ask, gateway, retry, report, state):
    done = ask(TEXT)
    assert done.outcome == "done"
    assert done.reply.endswith("was accepted by your phone for sending.")
    assert [text["phoneNumbers"] for text in gateway.texts.values()] == [["5550104477"]]
    assert gateway.bodies() == ["the gate is open"]
    gateway.state = report
    assert retry() == state


def test_the_gateway_is_asked_again_after_a_lost_reply(ask, gateway, web, retry):
    web.routes["/message"] = lambda request: gateway.post(request) and HANG_UP
    assert ask(TEXT).outcome == "unknown"
    web.routes["/message"] = gateway.post
    assert (retry(), len(gateway.texts)) == ("accepted", 1)


def test_twilio_may_report_a_block_later(ask, twilio, retry):
    assert ask(TEXT).outcome == "done"
    assert twilio.texts == [{"To": "5550104477", "From": "+15550100000", "Body": "the gate is open"}]
    twilio.later = {"status": "undelivered", "error_code": 30034}
    assert retry() == "failed"
    assert "error 30034" in ask("What time is it?").reply


@pytest.mark.parametrize(
    ("reply", "outcome", "tries"),
    [
        ((400, {"code": 21211, "message": "Invalid 'To' Phone Number", "status": 400}), "failed", 1),
        ((401, {"code": 20003, "status": 401}), "failed", 1),
        ((429, {"code": 20429, "status": 429}), "queued", 2),
        ((500, {}), "unknown", 1),
        ((201, b"<html>"), "unknown", 1),
        (HANG_UP, "unknown", 1),
    ],
)
def test_twilio_is_never_asked_twice_in_doubt(ask, twilio, web, retry, reply, outcome, tries):
    web.routes[f"{twilio.PATH}.json"] = reply
    assert ask(TEXT).outcome == outcome
    retry()
    assert len(web.requests) == tries


def test_a_missing_recipient_comes_from_settings(ask, home, gateway):
    assert ask("Send a text saying the gate is open").reply == "Who should it go to?"
    assert not gateway.texts
    home.settings.change({"defaults.text_recipient": "+44 7700 900123"})
    assert ask("Send a text saying the gate is open").reply.startswith("A text to +447700900123:")


@pytest.fixture
def say(say, home, gateway):
    """Requests to one assistant, as presses are. Returns the question or the read-back."""
    people = {
        "Sam Lee": "5550100001",
        "Sam Park": "5550100002",
        "王明": "13800000001",
        "王铭": "13800000002",
        "Kathryn Ray": "5550100003",
    }
    home.store.contacts.add_all(Contact(name, "", "phone", number) for name, number in people.items())

    return lambda text: say(text).reply


@pytest.mark.parametrize(
    ("request_text", "question", "answer", "read_back"),
    [
        (
            "Text Sam that I am late",
            "Which one? First: Sam Lee",
            "The second one.",
            "A text to Sam Park, 5550100002: I am late.",
        ),
        ("Text Sam that I am late", "Which one?", "Sam Lee", "A text to Sam Lee, 5550100001: I am late."),
        (
            "Text Zoe that I am late",
            "I have no number for Zoe",
            "It's 555 010 4477.",
            "A text to 5550104477: I am late.",
        ),
        (
            "Send a text saying I am late",
            "Who should",
            "To Catherine.",
            "A text to Kathryn Ray, 5550100003: I am late.",
        ),
        (
            "Send a text saying I am late",
            "Who should",
            "Text Catherine that lunch is ready",
            "A text to Kathryn Ray, 5550100003: lunch is ready.",
        ),
        ("Send a text saying I am late", "Who should", "What time is it?", "It's"),
        ("给王明发短信说我快到了", "是哪一个？", "第二个", "发短信给王铭, 13800000002，内容是：我快到了。"),
        (
            "Order a pizza on DoorDash",
            "Where should",
            "12 Oak Street.",
            "A link to pizza on DoorDash. Deliver to 12 Oak Street.",
        ),
        ("Order a pizza on DoorDash", "Where should", "Never mind.", "All right"),
        ("Set a timer", "For how long?", "Ten minutes.", "Timer set for 10 minutes."),
    ],
)
def test_what_is_missing_is_asked_for(say, request_text, question, answer, read_back):
    assert say(request_text).startswith(question)
    assert say(answer).startswith(read_back)


def test_a_late_answer_is_a_new_request(say, monkeypatch):
    monkeypatch.setattr(follow_up, "ANSWER_SECONDS", 0)
    say("Text Sam that I am late")
    assert "I am late" not in say("Sam Lee")


@pytest.mark.parametrize("again", ["202 555 0143", "202 550 143"])
def test_a_number_of_impossible_length_is_asked_for_once_more(ask, home, again):
    assert ask("Text 202 550 143 that I'm outside").reply.startswith("I heard 9 digits")
    assert home.store.links.where() == []
    assert ask(again).link.startswith(f"sms:{again.replace(' ', '')}?")


def test_how_to_pair_is_said_once(ask):
    assert ["pair my phone" in ask("Text Sam that I'm outside").reply for _ in range(2)] == [True, False]
