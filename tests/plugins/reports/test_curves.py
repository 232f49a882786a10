from types import SimpleNamespace

from matplotlib.figure import Figure

from framework.plugins.reports.curves import learning_curves


def drawn(config, *names):
    history = [{"step": step, **dict.fromkeys(names, step)} for step in (1, 2)]
    plots = {}
    for plot in learning_curves(SimpleNamespace(config=config, history=history)):
        plot.draw(axes := Figure().add_subplot())
        plots[plot.title.removeprefix("Learning curve: ")] = (
            axes.get_xlabel(),
            axes.get_ylabel(),
            len(axes.lines),
        )
    return plots


def test_training_returns_stand_beside_the_greedy_ones_on_axes_that_the_learner_names():
    names = "return", "training_return", "teacher/return", "training_length"
    assert drawn({"learner": {"name": "ppo"}}, *names) == {
        "return": ("environment steps", "return of an episode", 2),
        "teacher/return": ("environment steps", "return of an episode", 1),
        "training_length": ("environment steps", "training_length", 1),
    }


def test_a_learner_without_labels_has_steps_and_the_metrics_name():
    assert drawn({"learner": {"name": "unknown"}}, "progress") == {"progress": ("step", "progress", 1)}
