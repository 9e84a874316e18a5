import json

import pytest

from foam_agent.errors import InstallationError
from foam_agent.knowledge.embedding import Encoder, provide_export
from foam_agent.settings import Settings

STEPS = [{"type": "models.Transformer", "path": ""}, {"type": "models.Pooling", "path": "pool"}]


@pytest.fixture(scope="module")
def default():
    return provide_export(Settings().embedding_model)


@pytest.fixture
def folder(default, tmp_path):
    """The default model's graph and tokenizer, with the given configuration."""

    def make(**changed):
        for name in ("onnx", "pool"):
            (tmp_path / name).mkdir()
        (tmp_path / "onnx/model.onnx").symlink_to(default.path)
        (tmp_path / "tokenizer.json").write_text(default.tokenizer)
        files = {"modules": STEPS, "pool/config": {"pooling_mode": "mean"}}
        for name, content in (files | {"config": {"max_position_embeddings": 16}} | changed).items():
            (tmp_path / f"{name}.json").write_text(json.dumps(content))
        return str(tmp_path)

    return make


def test_texts_of_one_meaning_lie_nearest(default):
    encoder = Encoder(default)
    cosines = encoder.documents(["a flame", "a wing's lift", "a flame"]) @ encoder.query("burning gas")
    assert min(cosines[0], cosines[2]) > cosines[1] + 0.2


def test_a_folder_gives_its_prompts_and_its_length(folder, default):
    prompts = {"prompts": {"query": "ask: ", "passage": "text: "}}
    own, plain = Encoder(provide_export(folder(config_sentence_transformers=prompts))), Encoder(default)
    assert own.query("heat") == pytest.approx(plain.query("ask: heat"))
    assert own.documents(["heat"])[0] == pytest.approx(plain.query("text: heat"))
    assert own.query("heat " * 20) == pytest.approx(own.query("heat " * 20 + "and a shock"))


@pytest.mark.parametrize("pooling", [{"pooling_mode": "cls"}, {"pooling_mode_lasttoken": True}])
def test_a_folder_gives_its_pooling(folder, default, pooling):
    own = Encoder(provide_export(folder(**{"pool/config": pooling})))
    assert own.query("heat") @ Encoder(default).query("heat") < 0.95


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        ({"pool/config": {"pooling_mode": "max"}}, "its pooling"),
        ({"modules": [*STEPS, {"type": "models.Dense", "path": "dense"}]}, "step Dense"),
    ],
)
def test_a_model_that_would_get_other_vectors_is_refused(folder, changed, cause):
    with pytest.raises(InstallationError, match=cause):
        provide_export(folder(**changed))


def test_a_folder_with_no_export_is_named(tmp_path):
    with pytest.raises(InstallationError, match=r"it has no onnx/model\.onnx"):
        provide_export(str(tmp_path))
