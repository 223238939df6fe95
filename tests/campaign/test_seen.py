"""A campaign's memory of its programs, over more of them than its sketch can hold."""

from verify.campaign import seen
from verify.campaign.seen import Seen, digest, probably_in


def test_every_program_is_remembered_and_the_sketch_does_not_fill(monkeypatch):
    monkeypatch.setattr(seen, "_SKETCHED", 100)
    monkeypatch.setattr(seen, "_MAX_RECENT", 64)
    hashes, running = [digest(str(number)) for number in range(400)], Seen(b"")
    for start in range(0, 300, 30):
        running.add(hashes[start : start + 30])
    for each in (running, Seen(running.unsaved + b"torn")):
        assert each.holds(hashes) == [True] * 300 + [False] * 100
        sketch = each.sketch()
        assert [probably_in(sketch, hash) for hash in hashes] == [True] * 100 + [False] * 300
