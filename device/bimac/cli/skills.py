from argparse import Namespace

from bimac.agent.deciding.decider import Decider
from bimac.agent.home import Home
from bimac.settings import home_folder
from bimac.skills import SKILLS
from bimac.skills.signature import PLACEHOLDER
from bimac_bundle.first_use import open_engine


def main(options: Namespace) -> int:
    own = Home(home_folder()).skills.current()
    every = [skill for skill in own.with_built_in.values() if skill.examples]
    for skill in every:
        arguments = ", ".join(argument.name for argument in skill.arguments)
        notes = ["built in" if skill.name in SKILLS else "yours", *["confirms"] * skill.confirms]
        print(f"{skill.name}({arguments})\t{', '.join(notes)}\t{skill.examples[0]}")
    if own.skills:
        decider = Decider(open_engine())
        decider.teach(own.with_built_in)
        for skill in every:
            for phrase in skill.examples:
                taker = decider.decide(PLACEHOLDER.sub("something", phrase), None).skill
                if taker != skill.name and not (taker in SKILLS and skill.name in SKILLS):
                    print(f'warning: {taker} takes "{phrase}" from {skill.name}')
    return 1 if own.problems else 0
