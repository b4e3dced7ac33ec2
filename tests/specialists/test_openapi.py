import base64
import json
from contextlib import suppress
from urllib.parse import parse_qsl

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from mindloft.core import schemas
from mindloft.core.errors import InputError
from mindloft.specialists.added.openapi import Reader
from mindloft.specialists.added.openapi_files import load_document
from tests.support.helpers import JSON, call, files_holding, refusal, refused_call, run

KEY = "sk-very/secret+1"
TEXT, TEXTS = {"type": "string"}, {"type": "array", "items": {"type": "string"}}


def spec(paths, **more):
    return {"openapi": "3.0.3", "info": {"title": "Shop"}, "paths": paths, **more}


def body(schema, media_type="application/json"):
    return {"requestBody": {"required": True, "content": {media_type: {"schema": schema}}}}


def parameter(name, place, schema=TEXT, **more):
    return {"name": name, "in": place, "schema": schema, **more}


@pytest.fixture
def add(mind, service, tmp_path):
    async def add(document, **options):
        (file := tmp_path / "api.json").write_text(json.dumps(document))
        return await run(mind, "tools import", **{"spec": str(file), "base_url": service.url, **options})

    return add


async def test_each_argument_goes_to_its_place_in_its_style(mind, service, add):
    parameters = [
        parameter("tags", "query", TEXTS),
        parameter("ids", "query", TEXTS, style="pipeDelimited", explode=False),
        parameter("filter", "query", {"type": "object"}, style="deepObject"),
        parameter("X-Trace", "header"),
        parameter("theme", "cookie"),
        parameter("on", "query", {"type": "boolean"}),
    ]
    fields = {
        "properties": {"note": TEXT, "number": {"type": "integer", "readOnly": True}},
        "required": ["note", "number"],
    }
    operation = {"operationId": "edit order", "parameters": parameters, **body(fields)}
    await add(
        spec({"/orders/{id}": {"parameters": [parameter("id", "path")], "put": operation}}),
        base_url=f"{service.url}/v2/",
    )
    given = {
        "tags": ["a b", "c&d"],
        "ids": ["1", "2"],
        "filter": {"k": "v"},
        "X-Trace": "t",
        "theme": "dark; x=1",
        "on": True,
    }
    await call(mind, "edit_order", id="../a/b?c", note="Zoë", **given)
    (got,) = service.received
    assert (got.method, got.path, json.loads(got.body)) == (
        "PUT",
        "/v2/orders/..%2Fa%2Fb%3Fc",
        {"note": "Zoë"},
    )
    assert got.query == [("tags", "a b"), ("tags", "c&d"), ("ids", "1|2"), ("filter[k]", "v"), ("on", "true")]
    assert (got.headers["X-Trace"], got.headers["Cookie"]) == ("t", "theme=dark%3B%20x%3D1")
    assert "another address" in await refused_call(mind, "edit_order", id="..", note="")
    assert "'note' is a required" in await refused_call(mind, "edit_order", id="1")
    assert "cannot carry" in await refused_call(
        mind, "edit_order", id="1", note="", **{"X-Trace": "a\r\nB: c"}
    )
    assert len(service.received) == 1


async def test_swagger_forms_and_collections(mind, service, add):
    listed = {"name": "tags", "in": "query", **TEXTS}
    paths = {
        "/form": {"post": {"parameters": [listed, {"name": "name", "in": "formData", **TEXT}]}},
        "/upload": {
            "post": {
                "consumes": ["multipart/form-data"],
                "parameters": [{"name": "file", "in": "formData", "type": "file"}],
            }
        },
        "/many": {
            "post": {"parameters": [{"name": "users", "in": "body", "required": True, "schema": TEXTS}]}
        },
    }
    await add(
        {"swagger": "2.0", "host": service.host, "schemes": ["http"], "basePath": "/v1", "paths": paths},
        base_url="",
    )
    await call(mind, "post_form", tags=["a", "b"], name="A & B")
    await call(mind, "post_upload", file="contents")
    await call(mind, "post_many", body=["x"])
    form, upload, many = service.received
    assert (form.path, form.query, form.body) == ("/v1/form", [("tags", "a,b")], b"name=A+%26+B")
    assert b'name="file"; filename="file"' in upload.body
    assert json.loads(many.body) == ["x"]


@pytest.mark.parametrize(
    ("scheme", "place", "expected"),
    [
        ({"type": "http", "scheme": "bearer"}, "Authorization", f"Bearer {KEY}"),
        ({"type": "oauth2"}, "Authorization", f"Bearer {KEY}"),
        (
            {"type": "http", "scheme": "basic"},
            "Authorization",
            f"Basic {base64.b64encode(KEY.encode()).decode()}",
        ),
        ({"type": "apiKey", "in": "header", "name": "X-Key"}, "X-Key", KEY),
        ({"type": "apiKey", "in": "cookie", "name": "k"}, "Cookie", f"k={KEY}"),
        ({"type": "apiKey", "in": "query", "name": "k"}, "k", KEY),
    ],
)
async def test_the_key_reaches_the_server_and_nothing_else(
    mind, service, add, folders, scheme, place, expected
):
    service.pages["/me"] = lambda exchange: exchange.send_json(
        {"path": exchange.path, **dict(exchange.headers)}
    )
    paths = {"/me": {"get": {}}, "/open": {"get": {"security": []}}}
    await add(spec(paths, security=[{"main": []}], components={"securitySchemes": {"main": scheme}}), key=KEY)
    echoed = await call(mind, "get_me")
    await call(mind, "get_open")
    secured, unsecured = ({**dict(each.query), **dict(each.headers)} for each in service.received)
    assert (secured[place], unsecured.get(place)) == (expected, None)
    assert "[secret]" in echoed["result"]
    assert "sk-very" not in json.dumps([echoed, await run(mind, "tools list")])
    assert not files_holding(folders.home, KEY)


async def test_a_redirect_keeps_the_key_only_on_the_same_host(mind, service, elsewhere, add):
    def to(place, status=307):
        return lambda exchange: exchange.begin(status, {"Location": place, "Content-Length": 0})

    service.pages = {
        "/here": to("/next"),
        "/away": to(f"{elsewhere.url}/got"),
        "/leak": to(f"{elsewhere.url}/?k={KEY}"),
        "/loop": to("/loop"),
    }
    paths = {path: {"get": {}, "post": body({})} for path in service.pages}
    schemes = {"securitySchemes": {"main": {"type": "apiKey", "in": "header", "name": "X-Key"}}}
    await add(spec(paths, security=[{"main": []}], components=schemes), key=KEY)
    await call(mind, "get_here")
    assert (service.received[-1].path, service.received[-1].headers["X-Key"]) == ("/next", KEY)
    assert "not given your data" in await refused_call(mind, "post_away", body={"private": 1})
    assert "not given your data" in await refused_call(mind, "get_leak")
    assert "more than 5" in await refused_call(mind, "get_loop")
    await call(mind, "get_away")
    assert [(each.path, each.headers["X-Key"]) for each in elsewhere.received] == [("/got", None)]


async def test_importing_again_for_another_host_drops_keys_and_approvals(mind, elsewhere, add):
    document = spec({"/a": {"get": {}}}, security=[{"main": []}])
    await add(document, key=KEY)
    await run(mind, "tools allow", name="get_a")
    assert [each["name"] for each in await add(document)] == ["get_a"]
    assert not (await run(mind, "tools list"))[-1]["asks"]
    await add(document, base_url=elsewhere.url)
    await call(mind, "get_a")
    assert elsewhere.received[0].headers["Authorization"] is None
    assert (await run(mind, "tools list"))[-1]["asks"]
    assert await run(mind, "tools remove", name="Shop") == {"removed": ["get_a"]}


async def test_schemas_that_refer_to_each_other(mind, add):
    def ref(name):
        return {"$ref": f"#/components/schemas/{name}"}

    models = {
        "A": {"type": "object", "properties": {"b": ref("B")}},
        "B": {
            "type": "object",
            "properties": {"a": ref("A"), "n": {"type": "integer", "nullable": True, "maximum": "9"}},
        },
        "Pet": {"oneOf": [ref("Cat")], "properties": {"name": TEXT}},
        "Cat": {"allOf": [ref("Pet"), {"required": ["name"]}]},
        "Loop": ref("Loop"),
    }
    await add(
        spec({f"/{name}": {"post": body(ref(name))} for name in models}, components={"schemas": models})
    )
    await call(mind, "post_A", b={"a": {"b": {"n": None}}})
    assert "b.a.b.n" in await refused_call(mind, "post_A", b={"a": {"b": {"n": "x"}}})
    assert "maximum of 9" in await refused_call(mind, "post_B", n=10)
    await call(mind, "post_Cat", name="Tom")
    await call(mind, "post_Loop", body=1)


async def test_a_name_that_is_taken_gets_a_number_and_a_bad_operation_costs_only_itself(add):
    paths = {
        "/a": {"get": {"operationId": "calculator"}},
        "/b": {"get": {"parameters": [{"no": "name"}]}},
        "/typo": {"get": {"parameters": [parameter("q", "Query")]}},
        "/c": {"get": {"operationId": "calculator"}},
    }
    assert [each["name"] for each in await add(spec(paths))] == ["calculator_2", "calculator_3"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_yaml_as_people_save_it(encoding):
    text = "swagger: 2.0\r\ninfo: {title: Café}\r\nx: [NO, on, 12:30, 2020-01-01, true]\r\n200: ok"
    assert load_document(text.encode(encoding), "a") == {
        "swagger": 2.0,
        "info": {"title": "Café"},
        "x": ["NO", "on", "12:30", "2020-01-01", True],
        "200": "ok",
    }


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "not an OpenAPI"),
        ('{"openapi": "3.0.0", ', "neither JSON nor YAML"),
        ("openapi: 3.0.0\npaths: &a {x: *a}", "repeats itself"),
        ("openapi: !!python/name:os.getcwd", "neither JSON nor YAML"),
        (" " * 10_000_001, "limit of 10 MB"),
    ],
    ids=range(5),
)
async def test_a_bad_file_is_refused_with_the_cause(mind, tmp_path, text, words):
    (tmp_path / "bad.yaml").write_text(text)
    assert words in await refusal(mind, "tools import", spec=str(tmp_path / "bad.yaml"))


@given(st.sampled_from(["parameters", "requestBody", "security", "servers", "operationId"]), JSON, JSON)
def test_any_operation_is_read_or_named(key, value, schema):
    document = spec({"/a": {"post": {**body(schema), key: value}}})
    with suppress(InputError):
        reader = Reader(load_document(yaml.safe_dump(document).encode(), "a"))
        assert len(reader.operations()) == 1 or reader.warnings


@given(
    st.dictionaries(
        st.sampled_from(
            ["type", "properties", "required", "items", "allOf", "anyOf", "$ref", "enum", "pattern", "$defs"]
        ),
        JSON,
    ),
    JSON,
)
def test_any_schema_can_be_simplified_and_checked_against(schema, value):
    assert isinstance(schemas.for_grammar(schema) | schemas.for_prompt(schema), dict)
    assert isinstance(schemas.violation(schema, value), str)


def test_a_reference_to_another_host_is_never_fetched(service):
    assert "malformed" in schemas.violation({"$ref": f"{service.url}/schema.json"}, 1)
    assert not service.received


def sample(schema, root):
    """The least that fits a schema."""
    schema = schemas.resolved(schema, root)
    if options := schema.get("oneOf") or schema.get("anyOf"):
        return sample(options[0], root)
    if "enum" in schema:
        return schema["enum"][0]
    if schemas.kind_of(schema) == "object":
        return {name: sample(schemas.properties(schema).get(name), root) for name in schemas.required(schema)}
    return {"integer": 1, "number": 1, "boolean": True, "array": []}.get(schemas.kind_of(schema), "x1")


@pytest.mark.slow
async def test_every_public_example_imports_and_its_calls_arrive(mind, service, shared_data):
    unfit = []
    for file in sorted((shared_data / "openapi").glob("*.*")):
        paths = yaml.safe_load(file.read_text("utf-8")).get("paths", {})
        methods = [
            each.upper()
            for item in paths.values()
            for each in item
            if each not in ("parameters", "servers", "summary", "description")
        ]
        tools = await run(mind, "tools import", spec=str(file), base_url=service.url, key="user:password")
        assert len(tools) == len(methods), file.name
        for tool, method in zip(tools, methods, strict=True):
            arguments = sample(tool["parameters"], tool["parameters"])
            if schemas.violation(tool["parameters"], arguments):
                unfit.append(tool["name"])
                continue
            await call(mind, tool["name"], **arguments)
            assert service.received[-1].method == method
            assert "%7B" not in service.received[-1].path
    assert len(service.received) > 20 * len(unfit), unfit


@pytest.mark.parametrize("more", [{}, {"additionalProperties": True}])
async def test_a_forms_fields_are_written_as_its_encoding_says(mind, service, add, more):
    shape = {"type": "object", "properties": {"meta": {"type": "object"}, "card": {"type": "object"}}, **more}
    encoding = {"meta": {"style": "deepObject", "explode": True}, "card": {"contentType": "application/json"}}
    content = {"application/x-www-form-urlencoded": {"schema": shape, "encoding": encoding}}
    await add(spec({"/pay": {"post": {"operationId": "pay", "requestBody": {"content": content}}}}))
    values = {"meta": {"order": "7"}, "card": {"last": 42}}
    await call(mind, "pay", **({"body": values} if more else values))
    assert parse_qsl(service.received[-1].body.decode()) == [("meta[order]", "7"), ("card", '{"last": 42}')]
