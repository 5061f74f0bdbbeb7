import shlex
from argparse import Namespace

from bimac.agent.deciding.decider import Decider
from bimac.agent.home import Home
from bimac.errors import InputError
from bimac.settings import home_folder
from bimac.skills import SKILLS
from bimac.skills.own import held
from bimac.skills.signature import PLACEHOLDER
from bimac_bundle.first_use import open_engine


def main(options: Namespace) -> int:
    folder = Home(home_folder()).skills
    if options.allow:
        if not held.allow(folder.folder, options.allow):
            raise InputError(f"no restored skill named {options.allow} is waiting")
        print(f"{options.allow} is on.")
        return 0
    own = folder.current()
    every = [skill for skill in own.with_built_in.values() if skill.examples]
    for skill in every:
        arguments = ", ".join(argument.name for argument in skill.arguments)
        notes = ["built in" if skill.name in SKILLS else "yours", *["confirms"] * skill.confirms]
        print(f"{skill.name}({arguments})\t{', '.join(notes)}\t{skill.examples[0]}")
    for name, command in held.waiting(folder.folder).items():
        print(f"{name}\toff until you --allow it\t{shlex.join(command)!r}")
    if own.skills:
        decider = Decider(open_engine())
        decider.teach(own.with_built_in)
        for skill in every:
            for phrase in skill.examples:
                taker = decider.decide(PLACEHOLDER.sub("something", phrase), None).skill
                if taker != skill.name and not (taker in SKILLS and skill.name in SKILLS):
                    print(f'warning: {taker} takes "{phrase}" from {skill.name}')
    return 1 if own.problems else 0
