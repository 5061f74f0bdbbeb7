from argparse import Namespace

from bimac.agent.home import Home
from bimac.cli.wiring import open_engine
from bimac.settings import home_folder
from bimac.skills import SKILLS
from bimac.skills.own.declaration import PLACEHOLDER


def main(options: Namespace) -> int:
    own = Home(home_folder()).skills.current()
    every = [*SKILLS.values(), *own.skills]
    for skill in every:
        arguments = ", ".join(argument.name for argument in skill.arguments)
        notes = ["built in" if skill.name in SKILLS else "yours", *["confirms"] * skill.confirms]
        print(f"{skill.name}({arguments})\t{', '.join(notes)}\t{skill.examples[0]}")
    if own.skills:
        decider = open_engine().decider
        decider.teach(own.skills)
        for skill in every:
            for phrase in skill.examples:
                taker = decider.decide(PLACEHOLDER.sub("something", phrase), None).skill
                if taker is not skill and not (taker.name in SKILLS and skill.name in SKILLS):
                    print(f'warning: {taker.name} takes "{phrase}" from {skill.name}')
    return 1 if own.problems else 0
