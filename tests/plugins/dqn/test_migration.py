import torch

import framework
from framework.plugins.dqn import DqnModule
from tests.released.conftest import stored, unpacked  # noqa: F401


def test_a_checkpoint_of_format_1_keeps_its_weights_and_adams_moments(stored, monkeypatch):  # noqa: F811
    saved = torch.load(stored / "stopped_dqn/checkpoints/learner.pt", weights_only=True)
    found, restored = {}, DqnModule.on_restored

    def flat(parts):
        return torch.cat([part.flatten(1) for part in parts], dim=1)

    def noting(module):
        restored(module)
        states = [module.trainer.optimizers[0].state[own] for own in module.online.parameters()]
        found.update({key: flat(state[key] for state in states) for key in ("exp_avg", "exp_avg_sq")})
        found.update(
            {f"{own}.body.flat": flat(getattr(module, own).parameters()) for own in ("online", "target")}
        )
        assert {state["step"].item() for state in states} == {module.count["updates"]}
        found["step"] = states[0]["step"].clone()

    monkeypatch.setattr(DqnModule, "on_restored", noting)
    framework.run(f"resume={stored / 'stopped_dqn'}")
    torch.testing.assert_close(found, saved["parameters"] | saved["optimiser"]["state"][0], atol=0, rtol=0)
