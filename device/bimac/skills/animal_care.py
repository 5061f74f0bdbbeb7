from dataclasses import dataclass
from functools import cache

from bimac.language import Text
from bimac.skills.shared.lookup import find, load_guidance
from bimac.skills.shared.safety import CANNOT_VOUCH, CONCERN, asks_if_safe
from bimac.skills.signature import Choice, Question, Said
from bimac.skills.skill import Args, Context, Outcome, Result, Skill

ANIMAL = Question("What animal is this?", lead="This animal is")
OVERVIEW = ""
NO_KNOWN_ANIMAL = Text(
    "I don't see an animal that I have care notes for. Tell me what it is, or ask a vet.",
    "我没看到我有饲养资料的动物。请告诉我它是什么动物，或者问问兽医。",
)


@dataclass(frozen=True)
class Pet:
    names: list[str]
    name: Text
    overview: Text
    feeding: Text
    grooming: Text
    exercise: Text
    vet: Text


@dataclass(frozen=True)
class Guidance:
    pets: list[Pet]
    wild_names: list[str]
    wild: Text
    unknown: Text


@cache
def guidance() -> Guidance:
    return load_guidance("animals.toml", Guidance)


def _entry(animal: str) -> Pet | Text | None:
    known: dict[str, Pet | Text] = dict.fromkeys(guidance().wild_names, guidance().wild)
    return find(animal, known | {name: pet for pet in guidance().pets for name in pet.names})


def refine(args: Args, seen: frozenset[str]) -> Args:
    """The model often names a breed. It is far surer of the kind, and the advice is for the kind."""
    entry = _entry(str(args["animal_type"])) if "animal_type" in seen else None
    if isinstance(entry, Pet) and " or " not in entry.name.en:
        return {**args, "animal_type": entry.name.en}
    return args


def act(args: Args, context: Context) -> Result:
    animal, care = str(args["animal_type"]), args["care_type"]
    entry = _entry(animal)
    if entry is None and "animal_type" in context.seen:
        # With no animal in view, the model answers "not present in the image", or names something else.
        return Result(Outcome.FAILED, CANNOT_VOUCH if asks_if_safe(context) else NO_KNOWN_ANIMAL)
    if isinstance(entry, Pet):
        parts = [entry.overview, entry.vet] if care == OVERVIEW else [getattr(entry, str(care))]
        name = entry.name
    else:
        called = context.named(args, "animal_type")
        parts, name = [entry or guidance().unknown], Text(called, called)
    reply = Text(
        f"For the {name.en}: {' '.join(part.en for part in parts)}",
        f"关于{name.zh}：{''.join(part.zh for part in parts)}",
    )
    # "Can he eat this?" gets the animal's diet, which says nothing of the thing in view.
    reply = CANNOT_VOUCH + reply if asks_if_safe(context) else reply
    return Result(Outcome.DONE if entry else Outcome.FAILED, reply)


SKILL = Skill(
    name="animal_care",
    token=9,
    purpose=Text("give advice on animal care", "给饲养建议"),
    arguments=(
        Said("animal_type", else_seen=ANIMAL),
        Choice("care_type", ("feeding", "grooming", "exercise", OVERVIEW)),
    ),
    details=(CONCERN, Choice("matter", ("", "poisoned", "ill", "other")), Said("foodstuff")),
    examples=("What can a rabbit safely eat?", "仓鼠需要多少运动"),
    informs=True,
    act=act,
    refine=refine,
)
