import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.address_keys import join_command_line, keys_for, split_address, split_command_line


@pytest.mark.parametrize(
    ("url", "bare", "keys"),
    [
        ("https://ada:p%40ss@a.test/x", "https://a.test/x", {"login": "ada:p@ss"}),
        ("https://ada:p@ss@a.test:8/x#top", "https://a.test:8/x#top", {"login": "ada:p@ss"}),
        ("https://t0ken@a.test", "https://a.test", {"login": "t0ken:"}),
        ("http://a.test/?q={city}&apiKey=a%2Fb&n=1", "http://a.test/?q={city}&n=1", {"apiKey": "a%2Fb"}),
        ("http://a.test/@ada?key={key}&keyword=a", "http://a.test/@ada?key={key}&keyword=a", {}),
    ],
)
def test_an_address_is_parted_from_its_keys(url, bare, keys):
    address, found = split_address(url)
    assert (address, keys_for(address, found)) == (bare, keys)
    assert not keys_for("https://other.test/", found)


@pytest.mark.parametrize(
    ("line", "stored"),
    [
        ("notes --api-key abc --root ~/a", "notes --api-key <key1> --root ~/a"),
        ('notes --password="a b" --token-file t', "notes --password=<key1> --token-file t"),
        ("env NOTES_TOKEN=abc notes", "env NOTES_TOKEN=<key1> notes"),
        ("db postgresql://ada:p@ss@db.test/a", "db postgresql://ada:<key1>@db.test/a"),
        ('remote --header "Authorization: Bearer abc"', 'remote --header "Authorization: Bearer <key1>"'),
        ("remote 'https://a.test/?key=abc&n=1'", "remote 'https://a.test/?key=<key1>&n=1'"),
        ("notes --token --verbose http://a.test:80/", "notes --token --verbose http://a.test:80/"),
    ],
)
def test_a_command_is_parted_from_its_keys(line, stored):
    assert split_command_line(line)[0] == stored


PIECES = st.lists(
    st.sampled_from(
        ["a", "key", "--token", "Bearer", "=", " ", ":", "@", "/", "://", "?", "&", "#", '"', "'"]
    ),
    max_size=14,
).map("".join)


@given(PIECES)
def test_a_command_is_put_together_exactly_as_it_was(line):
    stored, keys = split_command_line(line)
    assert join_command_line(stored, keys) == line
    assert split_command_line(stored) == (stored, {})


@given(PIECES)
def test_a_stored_address_holds_nothing_more_to_take(rest):
    bare, _ = split_address(f"https://{rest}")
    assert split_address(bare) == (bare, {})
