import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.encodings import decode, decode_html, detect_encoding

WESTERN = [
    "£",
    "Tea £3.50\n",
    "item,price\ntea,£3.50\n",
    "Total: £1,200\n",
    "Price: 12 €\n",
    "date,amount\n2026-01-03,€12.50\n",
    "café",
    "€5\n",
    "Perché è così?\n",
    "José\n",
    "name\nZoë\n",
    "naïve\n",
    "Müller;Köln\r\n",
    "It’s “fine” – really…\n",
    "¿Qué tal?\n",
    "Ærø og Århus\n",
    "Þórður Guðmundsson\n",
    "Où est l'hôtel? À côté.\n",
    "½ cup of sugar at 20°C\n",
]
OTHERS = [
    ("cp1251", "имя,город\nИван,Москва\n"),
    ("cp1251", "Привет, мир\n"),
    ("cp1251", "Договір оренди закінчується в березні. Її ціна зросла.\n"),
    ("shift_jis", "名前,都市\n田中,東京\n"),
    ("euc_jp", "賃貸契約は三月に終わります。家賃は月に九万円です。\n"),
    ("gb18030", "姓名,城市\n张三,北京\n李四,上海\n"),
    ("big5", "租約在三月結束。房租是每月九百元。\n"),
    ("euc_kr", "임대 계약은 3월에 끝납니다.\n"),
    ("koi8_r", "Договор аренды заканчивается в марте.\n"),
    ("cp1255", "חוזה השכירות מסתיים במרץ.\n"),
    ("iso2022_jp", "賃貸契約は三月に終わります。\n"),
    ("cp1256", "ينتهي عقد الإيجار في مارس.\n"),
    ("cp1254", "Kira sözleşmesi mart ayında bitiyor. Teşekkür ederim, sağ olun.\n"),
]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_short_western_files(encoding):
    assert [decode(text.encode(encoding)) for text in WESTERN] == WESTERN


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
@pytest.mark.parametrize("ending", ["£3.50", "€5", "café"])
def test_the_first_byte_beyond_ascii_may_come_late(encoding, ending):
    text = "a plain line of text\n" * 20_000 + ending
    assert decode(text.encode(encoding))[-10:] == text[-10:]


@pytest.mark.parametrize(("encoding", "text"), OTHERS)
def test_older_encodings_of_other_scripts(encoding, text):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("data", [b"", b"plain\n", b"\x1b[31mred\x1b[0m\n"])
def test_ascii_counts_as_utf_8(data):
    assert detect_encoding(data) == "utf-8"


@given(
    st.text("abc öüé€\n", max_size=40),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]),
)
def test_text_reads_the_same_in_any_usual_encoding(tail, encoding):
    text = f'{{"name": "Müller; {tail}"}}'
    assert decode(text.encode(encoding)) == text


@given(st.binary(max_size=60))
def test_any_bytes_give_text_that_can_be_stored(data):
    assert len(decode(data).encode()) <= 4 * len(data)


def test_a_page_that_declares_no_charset_is_read_as_any_other_text_is():
    page = "<p>Tea £3.50</p>"
    assert decode_html(page.encode("cp1252")) == page
