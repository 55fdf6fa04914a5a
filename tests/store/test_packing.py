import zstandard

from scopestore.store import packing


def test_a_body_that_would_expand_past_any_record_is_damage(monkeypatch):
    data = b"{" * 10_000
    unsized = zstandard.ZstdCompressor(write_content_size=False).compress(data)
    assert (packing.unpack(packing.pack(data)), packing.unpack(unsized)) == (data, None)
    monkeypatch.setattr(packing, "MAX_BYTES", len(data) - 1)
    assert packing.unpack(packing.pack(data)) is None
