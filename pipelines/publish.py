"""Stage: bring MLflow in line with the outputs, and say the verdict."""

from inarow.evaluation.results import REPORT, read_evaluation
from inarow.evaluation.verdict import verdict
from inarow.support.errors import run_command
from inarow.support.jobs import Runner
from inarow.tracking.publish import Publisher
from inarow.tracking.store import reaching_mlflow
from inarow_pipelines.engine import run_stage
from inarow_pipelines.unfinished import clear_delivered


def main() -> None:
    def publish(runner: Runner) -> None:
        with reaching_mlflow():
            for job in jobs:
                list(runner([job]))

    clear_delivered()
    # This runs on every `dvc repro`, so Prefect starts only when there is something to do.
    with reaching_mlflow():
        jobs = Publisher().missing()
    if jobs:
        run_stage("publish", publish)
    _, headline, evidence = verdict(read_evaluation())
    print("", headline, *(f"  {line}" for line in evidence), sep="\n")
    print(f"Open {REPORT} for the full report, or run `inarow ui` for MLflow.")


if __name__ == "__main__":
    run_command(main)
