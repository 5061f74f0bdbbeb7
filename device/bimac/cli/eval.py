from argparse import Namespace
from pathlib import Path

from tqdm import tqdm

from bimac.cli.decide import Line, Session
from bimac.cli.wiring import open_assistant
from bimac.errors import InputError
from bimac.media.files import require_file
from bimac_bundle.evaluation.cases import read_cases
from bimac_bundle.evaluation.report import Verdict, figures, render


def main(options: Namespace) -> None:
    cases = [case for file in options.cases for case in read_cases(file)]
    if not cases:
        raise InputError("there are no cases to score")
    if options.output.suffix != ".html" or not options.output.parent.is_dir():
        raise InputError(f"{options.output} must end in .html, and be in a folder that exists")
    for photo in {case.photo for case in cases if case.photo}:
        require_file(Path(photo), "photo")

    session, verdicts = Session(open_assistant()), []
    for case in tqdm(sorted(cases, key=lambda case: case.photo or ""), "Deciding"):
        decision = session.decide(Line(case.photo, None if case.audio else case.text, case.audio))
        steps = [step["skill"] for step in decision["steps"]]
        verdicts.append(Verdict(case, decision["skill"], decision["args"], decision["transcript"], steps))
    try:
        options.output.write_text(render(verdicts), "utf-8")
    except OSError as error:
        raise InputError(f"cannot write {options.output}: {error.strerror}") from error
    for language, (count, routed, right) in figures(verdicts)["all"].items():
        print(f"{language}: route {routed}/{count}, call {right}/{count}")
    print(f"The report is in {options.output}.")
