import pytest
import torch

import framework
from framework import UsageError


@pytest.mark.parametrize("learner", ["dqn", "alphazero"])
@pytest.mark.parametrize("backend", ["cuda", "mps", None])
def test_gpu_means_whichever_this_machine_has(monkeypatch, learner, backend):
    for name in ("cuda", "mps"):
        monkeypatch.setattr(getattr(torch, name), "is_available", lambda name=name: name == backend)
    options = framework.make("learner", learner, accelerator="gpu").options
    if backend:
        options.check_hardware()
    else:
        with pytest.raises(UsageError, match="This machine has no gpu"):
            options.check_hardware()
