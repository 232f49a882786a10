"""A run: compose, check, build, learn, evaluate, report."""

import time
from pathlib import Path

from omegaconf import OmegaConf

from . import storage
from .agents import Learner, Planner
from .composition import Composer, plain
from .context import Run
from .evaluation import Result
from .job import Job, build_job
from .registry import registry
from .tracking import Tracker


def run(*overrides: str) -> Result:
    """Run one job from the command line's overrides, as in `run("env=maze", "planner=frontier")`."""
    composer = Composer()
    config = composer.compose([composer.normalise(override) for override in overrides])
    return execute(build_job(plain(config)), Path(config.hydra.run.dir))


def execute(job: Job, folder: Path) -> Result:
    storage.claim(folder)
    folder = folder.resolve()
    storage.write_text(folder / storage.CONFIG, OmegaConf.to_yaml({"format": storage.FORMAT, **job.config}))
    with Tracker(folder, job.title, job.config, job.wandb) as tracker:
        context = Run(folder, job.seed, job.workers, job.opponent, tracker)
        started = time.perf_counter()
        agent = context.train(job.seat, job.env)
        # Stored before it is measured, so that a failed evaluation costs no training.
        if job.saved:
            job.saved.copy_to(folder)
        elif isinstance(job.seat, Planner | Learner):
            storage.save_agent(folder, job.seat, agent, job.env)
        learned = time.perf_counter()
        estimates = job.evaluator.evaluate(job.env, agent, context)
        seconds = {"learn": learned - started, "evaluate": time.perf_counter() - learned}

        result = Result(
            job.title, folder, estimates, agent, job.config, tracker.history, context.exhibits, seconds
        )
        record = {"metrics": result.metrics, "seconds": seconds, "config": job.config}
        storage.write_text(folder / storage.RESULT, storage.to_json(record, indent=2))
        tracker.summarise(result.metrics)

        hooks = registry().manager.hook
        sections = [section for offer in hooks.playout_report_sections(result=result) for section in offer]
        hooks.playout_finish(result=result, sections=sections)
    return result
