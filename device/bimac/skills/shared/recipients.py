"""From what was said to one address. Where there is none, or several, the owner is asked."""

import re
from dataclasses import dataclass

from bimac.language import Text
from bimac.parsing.dialling import is_same_address
from bimac.parsing.recipients import email_addresses, phone_numbers
from bimac.parsing.words import Parser, fold
from bimac.skills.skill import Missing
from bimac.store.contacts import AddressKind, Contact, Contacts

PARSERS: dict[AddressKind, Parser] = {"phone": phone_numbers, "email": email_addresses}
KINDS = {"phone": Text("number", "号码"), "email": Text("email address", "邮箱")}
ORDINALS = (Text("first", "第一"), Text("second", "第二"), Text("third", "第三"))
PADDING = re.compile(
    r"^(?:(?:send|text|email) (?:it )?)?(?:to )?(?:the )?(?:(?:number|address) is |it's |it is )?"
    r"|^$| one$| please$|[。.!！]+$"
)
CHINESE_PADDING = re.compile(r"^(?:发?给|发到|(?:号码|邮箱)?是)|[个位吧]+$")


@dataclass(frozen=True)
class Addressee:
    name: str
    address: str
    """Empty only in a draft, which the owner addresses on the phone."""

    def __str__(self) -> str:
        return f"{self.name}, {self.address}" if self.name and self.address else self.name or self.address


@dataclass(frozen=True)
class AddressBook:
    argument: str
    kind: AddressKind
    contacts: Contacts

    def resolve(self, said: str, may_be_unknown: bool) -> Addressee | Missing:
        if not said:
            return self._ask(Text("Who should it go to?", "要发给谁？"))
        if address := self._literal(said):
            names = {contact.name for contact in self.contacts.at(address)}
            return Addressee(names.pop() if len(names) == 1 else "", address)
        found = self._named(said)
        if len(found) == 1:
            return Addressee(found[0].name, found[0].address)
        if found:
            return self._ask_which(found)
        if may_be_unknown:
            return Addressee(said, "")
        kind = KINDS[self.kind]
        return self._ask(
            Text(f"I have no {kind.en} for {said}. What is it?", f"我没有{said}的{kind.zh}，请告诉我。")
        )

    def _named(self, said: str) -> list[Contact]:
        """One for each address. Of a few, two may be one number with and without its country."""
        found = list({each.address: each for each in self.contacts.named(said, self.kind)}.values())
        if len(found) > 2 * len(ORDINALS):
            return found
        found.sort(key=lambda each: -len(each.address))
        return [
            each
            for index, each in enumerate(found)
            if not any(is_same_address(each.address, other.address) for other in found[:index])
        ]

    def _literal(self, said: str) -> str:
        """The address, if `said` is one and nothing more."""
        for characters, value in PARSERS[self.kind](fold(said)):
            if characters == (0, len(said)):
                return re.sub(r"[^\d+]", "", str(value)) if self.kind == "phone" else str(value)
        return ""

    def _ask_which(self, found: list[Contact]) -> Missing:
        found = sorted(found, key=lambda contact: (contact.name, contact.address))
        if len(found) > len(ORDINALS):
            count = len(found)
            return self._ask(
                Text(f"{count} contacts match. What is the full name?", f"有{count}个联系人符合，请说全名。")
            )
        question = Text("Which one?", "是哪一个？")
        for ordinal, contact in zip(ORDINALS, found, strict=False):
            option = Addressee(contact.name, contact.address)
            question += Text(f"{ordinal.en.title()}: {option}.", f"{ordinal.zh}个：{option}。")
        return self._ask(question, found)

    def _ask(self, question: Text, offered: list[Contact] | None = None) -> Missing:
        def read_answer(transcript: str, routed: str) -> str | None:
            answer = CHINESE_PADDING.sub("", PADDING.sub("", fold(transcript).rstrip("。.!? "))).strip()
            for ordinal, contact in zip(ORDINALS, offered or [], strict=False):
                if answer in (ordinal.en, ordinal.zh):
                    return contact.address
            spelled = [contact for contact in offered or [] if fold(contact.name) == answer]
            if len(spelled) == 1:
                return spelled[0].address
            is_recipient = self._literal(answer) or self._named(answer)
            return answer if is_recipient else None

        return Missing(question, self.argument, read_answer)
