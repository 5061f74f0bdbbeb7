from dataclasses import dataclass
from functools import cache

from bimac.language import Text
from bimac.parsing.keywords import is_named_in, keywords
from bimac.skills.shared.lookup import find, load_guidance
from bimac.skills.shared.safety import CANNOT_VOUCH, CONCERN, asks_if_safe
from bimac.skills.signature import Choice, Question, Said
from bimac.skills.skill import Args, Context, Outcome, Result, Skill, done, failed

ANIMAL = Question("What animal is this?", lead="This animal is")
OVERVIEW = ""
NO_KNOWN_ANIMAL = Text(
    "I don't see an animal that I have care notes for. Tell me what it is, or ask a vet.",
    "我没看到我有饲养资料的动物。请告诉我它是什么动物，或者问问兽医。",
)
TO_A_VET = {
    "poisoned": Text(
        "Call a vet now, or an emergency vet out of hours, even if the animal seems well. "
        "Say what it had, how much and when. Don't make it vomit unless the vet tells you to.",
        "请马上联系兽医或宠物急诊，哪怕它看起来没事。说清它吃了什么、吃了多少、什么时候吃的。不要自行催吐。",
    ),
    "ill": Text(
        "Please call a vet now, or an emergency vet out of hours. I can't tell what is wrong. "
        "Give no human medicine.",
        "请马上联系兽医或宠物急诊。我判断不了它是什么问题。不要给它用人的药。",
    ),
}
NOT_COVERED = Text(
    "I have no notes on that, only on feeding, grooming and exercise. A vet or a trainer could advise you.",
    "这方面我没有资料，我只懂喂养、清洁和运动。可以问问兽医或训练师。",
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
class Food:
    names: list[str]
    pets: list[str]
    """By their English names. Empty for all."""

    def concerns(self, pet: Pet) -> bool:
        return not self.pets or pet.name.en in self.pets


@dataclass(frozen=True)
class Guidance:
    harmful: list[Food]
    treats: list[Food]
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
    if args["matter"] in TO_A_VET and ("animal_type" in seen or not args["animal_type"]):
        # Or a dark or missing photo would stand between the owner and the vet.
        return {name: value for name, value in args.items() if name != "animal_type"}
    entry = _entry(str(args["animal_type"])) if "animal_type" in seen else None
    if isinstance(entry, Pet) and " or " not in entry.name.en:
        return {**args, "animal_type": entry.name.en}
    return args


def may_it_eat(pet: Pet, food: str) -> Result:
    """A harmful food counts wherever it is in the name, and a treat only if it is the whole name."""
    en, zh = pet.name.en, pet.name.zh
    if any(
        each.concerns(pet) and is_named_in(name, food) for each in guidance().harmful for name in each.names
    ):
        return done(
            f"Don't give your {en} {food}, which can do harm. If it has had any, call a vet now.",
            f"不要给{zh}吃{food}，对它有害。如果已经吃了，请马上联系兽医。",
        )
    if any(each.concerns(pet) and keywords(food) in map(keywords, each.names) for each in guidance().treats):
        return done(
            f"A healthy {en} can have {food} as a small treat, plain and without any pips or stones.",
            f"健康的{zh}可以少量吃点{food}当零食，不要加调料，有籽或核的要去掉。",
        )
    return failed(
        f"I don't know if your {en} can safely have {food}, so ask a vet first.",
        f"我不确定{zh}能不能吃{food}，请先问问兽医。",
    )


def act(args: Args, context: Context) -> Result:
    if matter := str(context.detail("matter")):
        return (
            Result(Outcome.DONE, TO_A_VET[matter])
            if matter in TO_A_VET
            else Result(Outcome.FAILED, NOT_COVERED)
        )
    pet, care = _entry(str(args["animal_type"])), args["care_type"]
    if pet is None and "animal_type" in context.seen:
        # With no animal in view, the model answers "not present in the image", or names something else.
        return Result(Outcome.FAILED, CANNOT_VOUCH if asks_if_safe(context) else NO_KNOWN_ANIMAL)
    if not isinstance(pet, Pet):
        reply = pet or guidance().unknown
    elif food := str(context.detail("foodstuff")):
        return may_it_eat(pet, food)
    else:
        notes = pet.overview + pet.vet if care == OVERVIEW else getattr(pet, str(care))
        reply = Text(f"For the {pet.name.en}:", f"关于{pet.name.zh}：") + notes
    # "Can he eat this?" gets the animal's diet, which says nothing of the thing in view.
    reply = CANNOT_VOUCH + reply if asks_if_safe(context) else reply
    return Result(Outcome.DONE if pet else Outcome.FAILED, reply)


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
