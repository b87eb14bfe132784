import os
import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from pathlib import Path

import joblib
import pytest

from corras_cli import InputError, Selector
from corras_cli.io.files import limits
from corras_cli.io.files.atomic import write_file
from corras_cli.selection import schema
from corras_cli.selection.upgrades import UPGRADES


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def refuse(path, message):
    with pytest.raises(InputError, match=message):
        Selector.load(path)


def test_it_is_a_joblib_file_of_plain_data(model):
    def is_plain(value):
        if isinstance(value, dict | list):
            return all(map(is_plain, value.values() if isinstance(value, dict) else value))
        return type(value) in (str, int, float, bool, bytes, type(None))

    assert is_plain(joblib.load(model))


@pytest.mark.parametrize("stamp", [{}, {"kind": "corras model", "version": 1}])
def test_a_foreign_pickle_runs_no_code(tmp_path, stamp):
    (tmp_path / "m.pkl").write_bytes(pickle.dumps({**stamp, "content": Trap(tmp_path / "ran")}))
    refuse(tmp_path / "m.pkl", "not a corras model|damaged")
    assert not (tmp_path / "ran").exists()


def test_any_flipped_bit_or_cut_is_noticed(model, tmp_path):
    content, path, rng = model.read_bytes(), tmp_path / "m.pkl", random.Random(0)
    for place in [*range(160), *rng.sample(range(len(content)), 30), len(content) - 1]:
        changed = bytearray(content)
        changed[place] ^= 1 << rng.randrange(8)
        for damaged in (changed, content[:place]):
            path.write_bytes(damaged)
            refuse(path, "m.pkl")


def test_newer_and_oversized_files(model, tmp_path):
    joblib.dump(joblib.load(model) | {"version": schema.VERSION + 1}, tmp_path / "m.pkl")
    refuse(tmp_path / "m.pkl", "Upgrade corras")
    os.truncate(tmp_path / "m.pkl", limits.MODEL_BYTES + 1)
    refuse(tmp_path / "m.pkl", "limit")


@pytest.mark.parametrize("fault", [OSError(28, "No space left"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch, fault):
    def fail(descriptor):
        raise fault

    write_file(tmp_path / "m.pkl", "old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises((InputError, KeyboardInterrupt)):
        write_file(tmp_path / "m.pkl", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_reader_during_refits_sees_a_whole_model(model, tmp_path):
    path, large = tmp_path / "m.pkl", Selector.load(model)
    large.save(path)

    def refit():
        return len([selector.save(path) for selector in [large.without_features(), large] * 40])

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(refit)
        while not writing.done():
            assert Selector.load(path).solvers == large.solvers
        assert writing.result() == 80


def test_the_schema_has_every_field_of_every_record():
    for kind, stored in [(Selector, schema.MODEL), *schema.RECORDS.values()]:
        assert set(stored.split()) == {field.name for field in fields(kind)} - {"top_pick_only"}


def test_every_released_version_has_its_upgrade():
    assert list(UPGRADES) == list(range(1, schema.VERSION))
