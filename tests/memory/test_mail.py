import mailbox
from contextlib import closing
from email.message import EmailMessage
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mindloft.memory.readers.formats import is_document
from mindloft.memory.readers.jobs import UnreadableError
from tests.support.reading import FILES, lines_of, read

ENVELOPE = b"From ana@example.test Mon Mar  2 09:00:00 2026\n"


def text_part(text, kind="plain", more=""):
    return f"Content-Type: text/{kind}; charset=utf-8{more}\n\n{text}"


def multipart(kind, *parts):
    boundary = f"{kind}{sum(map(len, parts))}"
    inside = "".join(f"--{boundary}\n{part}\n" for part in parts)
    return f"Content-Type: multipart/{kind}; boundary={boundary}\n\n{inside}--{boundary}--\n"


def message(subject, body):
    made = EmailMessage()
    made["Subject"] = subject
    made.set_content(body)
    return made


def mbox_of(*messages):
    with TemporaryDirectory() as folder:
        with closing(mailbox.mbox(path := Path(folder, "a.mbox"))) as box:
            for made in messages:
                box.add(made)
        return path.read_bytes()


PICTURE = "Content-Type: image/png; name=roof.png\nContent-Disposition: inline\n\nx"
SIGNATURE = "Content-Type: application/pgp-signature\n\nx"
LIST = text_part("Keys", more="; name=list.txt")
INVITATION = text_part("SUMMARY:Viewing", "calendar")
SHAPES = {
    "text around a picture": (
        multipart("mixed", text_part("Before"), PICTURE, text_part("After")),
        ["Before", "Attached: roof.png", "After"],
    ),
    "an empty plain form": (multipart("alternative", text_part(""), text_part("<p>Due", "html")), ["Due"]),
    "a plain form that points to the other": (
        multipart("alternative", text_part("See HTML"), text_part("<p>Rent is due today", "html")),
        ["Rent is due today"],
    ),
    "signed, with an attachment": (
        multipart("signed", multipart("mixed", text_part("Hello"), LIST), SIGNATURE),
        ["Hello", "Attached: list.txt", "Attachment: list.txt", "Keys"],
    ),
    "an invitation": (
        multipart("alternative", text_part("Come"), INVITATION),
        ["Come", "Attached: attachment.ics", "Attachment: attachment.ics", "SUMMARY:Viewing"],
    ),
    "forwarded under any name": (
        "Content-Type: message/rfc822; name=Fwd\n\nSubject: =?utf-8?q?K=C3=B6ln?=\n\nHello",
        ["Attached: Fwd", "Attachment: Fwd", "Subject: Köln", "Hello"],
    ),
    "flowed": (text_part("Ask \nAna.\nBye", more="; format=flowed"), ["Ask Ana.", "Bye"]),
    "every recipient": ("To: a@x\nTo: b@x\nBcc: Ana <\n\nHi", ["To: a@x", "To: b@x", "Bcc: Ana <", "Hi"]),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_part_of_a_message_is_read_once(shape):
    source, lines = SHAPES[shape]
    assert lines_of(read("a.eml", source.encode())) == lines


@pytest.mark.parametrize(
    ("label", "encoding", "text"),
    [
        ("iso-8859-1", "cp1252", "It’s €5"),
        ("gb2312", "gbk", "朱镕基"),
        ("ks_c_5601-1987", "cp949", "임대 계약"),
        ("windows-1250", "cp1250", "Łódź"),
        ("unknown-8bit", "utf-8", "Köln"),
        ("us-ascii", "utf-8", "Köln"),
    ],
)
def test_a_body_and_a_bare_subject_are_read_whatever_their_label(label, encoding, text):
    source = f"Subject: {text}\nContent-Type: text/plain; charset={label}\n\n{text}"
    assert lines_of(read("a.eml", source.encode(encoding))) == [f"Subject: {text}", text]


def test_what_is_not_read_is_named():
    made = message("Lease", "See these.")
    made.add_attachment(
        (FILES / "lease.odt").read_bytes(), "application", "octet-stream", filename="lease.odt"
    )
    made.add_attachment(b"x", "application", "pdf", filename="cut.pdf")
    made.add_attachment(b"x", "application", "pkcs7-mime")
    assert read("a.mbox", mbox_of(made)).left_out == [
        "1 picture in lease.odt in message 1",
        "the attachment cut.pdf (it is damaged, cut short, or not a PDF) in message 1",
        "an encrypted part in message 1",
    ]


@pytest.mark.parametrize("name", ["a.mbox", "mbox"])
@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_a_mailbox_has_a_page_for_each_message_and_attachment(name, ending):
    second = message("Fees", "Here.")
    second.add_attachment("a,b\n1,2\n", filename="fees.csv")
    parsed = read(name, mbox_of(message("Hi", "From now on, pay."), second).replace(b"\n", ending))
    assert parsed.pages[:2] == [
        "Subject: Hi\nFrom now on, pay.",
        "Subject: Fees\nHere.\n\nAttached: fees.csv",
    ]
    assert (parsed.tables[0].page, is_document(name)) == (3, True)


LINES = st.sampled_from(["From Ana", "From a 9:00", "Note: x", "", "Köln"])


@settings(max_examples=25)
@given(st.lists(st.lists(LINES, max_size=4).map("\n".join), min_size=1, max_size=4))
def test_no_body_is_taken_for_the_start_of_a_message(bodies):
    pages = read("a.mbox", mbox_of(*(message("S", body) for body in bodies))).pages
    assert pages == [f"Subject: S\n{body}".strip() for body in bodies]


def nested(depth):
    return "".join(f"Content-Type: multipart/mixed; boundary={n}x\n\n--{n}x\n" for n in range(depth)).encode()


def test_one_bad_message_does_not_lose_the_mailbox():
    parsed = read("a.mbox", ENVELOPE + nested(50) + b"\n" + ENVELOPE + b"Subject: Hi\n")
    assert parsed.pages == ["Subject: Hi"]
    assert parsed.left_out == ["message 1 (it is nested more than 30 deep, which is the limit)"]


def test_only_the_first_dozen_omissions_are_named():
    left_out = read("a.mbox", (ENVELOPE + PICTURE.encode() + b"\n") * 20).left_out
    assert (len(left_out), left_out[-1]) == (13, "8 other parts")


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.mbox", b"Dear Ana", "not really a mailbox"),
        ("a.mbox", (ENVELOPE + b"To: a\n\n") * 6000, "5,000 messages"),
        ("a.eml", nested(3000), "nested more than 30 deep"),
        ("a.eml", multipart("mixed", *["\nx"] * 5000).encode(), "1,000 parts"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_mail_says_why(name, data, reason):
    with pytest.raises(UnreadableError, match=reason):
        read(name, data)
