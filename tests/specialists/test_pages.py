"""Fetched pages are read as a browser reads them. Every server here is on loopback."""

import pytest

from tests.support.helpers import call, refused_call, run


@pytest.fixture(autouse=True)
async def web_on(mind):
    await run(mind, "tools web", state="on")


def sending(body, status=200, **headers):
    def answer(exchange):
        exchange.begin(status, {name.replace("_", "-"): value for name, value in headers.items()})
        exchange.wfile.write(body)

    return answer


def refresh(content):
    return f'<meta http-equiv="Refresh" content="{content}"><p>Moved'


async def text_at(mind, url):
    return (await call(mind, "read_page", url=url))["result"]


async def test_a_page_is_decoded_as_a_browser_would(mind, service):
    cases = [
        ("text/html", '<meta charset="windows-1250">', "cp1250", "Łódź"),
        ("text/html; charset=iso-8859-1", "", "cp1252", "It’s €5"),
        ("text/plain; charset=iso-8859-1", "", "cp1252", "It’s €5"),
        ("text/html; charset=gb2312", "", "gbk", "朱镕基"),
        ("text/html; charset=utf-8", '<meta charset="koi8-r">', "utf-8", "Köln"),
        ("text/html; charset=iso-8859-1", "", "utf-8-sig", "Köln"),
        ("text/html; charset=hex", '<meta charset="utf-16">', "utf-8", "Köln"),
    ]
    for number, (kind, declaration, encoding, text) in enumerate(cases):
        service.pages[f"/{number}"] = sending((declaration + text).encode(encoding), Content_Type=kind)
        assert await text_at(mind, f"{service.url}/{number}") == text


async def test_a_cookie_lasts_through_the_redirects_and_no_longer(mind, service):
    service.pages = {"/a": sending(b"", 302, Location="/b", Set_Cookie="seen=1"), "/b": "<p>In", "/c": "<p>C"}
    assert await text_at(mind, f"{service.url}/a") == "In"
    await text_at(mind, f"{service.url}/c")
    assert [request.headers["Cookie"] for request in service.received] == [None, "seen=1", None]


async def test_a_refresh_is_followed_only_if_it_leads_on_at_once(mind, service):
    service.pages["/new"] = "<p>Here"
    cases = {"0; URL='/new'": "Here", "300; url=/new": "Moved", "5": "Moved", "0; url=app://new": "Moved"}
    for number, (content, text) in enumerate(cases.items()):
        service.pages[f"/{number}"] = refresh(content)
        assert await text_at(mind, f"{service.url}/{number}") == text


async def test_refreshes_count_as_redirects(mind, service):
    service.pages = {"/a": refresh("0; url=/b"), "/b": refresh("0; url=/a")}
    assert "redirected more than 5 times" in await refused_call(mind, "read_page", url=f"{service.url}/a")
