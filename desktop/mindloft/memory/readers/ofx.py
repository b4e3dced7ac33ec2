"""OFX and QFX statements. Version 1 is SGML that leaves most tags open, so no XML parser reads it."""

import html
import re

from mindloft.memory.readers.jobs import MOST_ROWS, Parsed, UnreadableError, check_count
from mindloft.memory.readers.office import add_grid
from mindloft.memory.readers.plain import decode_text

_TAG = re.compile(r"<(/?[\w.]{1,40})>([^<]*)")
_NAMES = ["Date", "Type", "Payee", "Memo", "Money out", "Money in", "Currency"]
_DAY = re.compile(r"(\d{4})(\d\d)(\d\d).*")


def read_ofx(data: bytes, name: str) -> Parsed:
    """A page and a table for each account."""
    accounts: dict[str, list[dict[str, str]]] = {}
    account: dict[str, str] = {}
    fields, count = account, 0
    for match in _TAG.finditer(decode_text(data)):
        tag, text = match[1].upper(), html.unescape(match[2].strip())
        if tag == "STMTTRN":
            fields, count = {"CURDEF": account.get("CURDEF", "")}, count + 1
            check_count(count, MOST_ROWS, "transactions")
            accounts.setdefault(account.get("ACCTID", ""), []).append(fields)
        elif tag in ("/STMTTRN", "/BANKTRANLIST"):
            fields = account
        else:
            fields[tag] = text
    if not accounts:
        raise UnreadableError("it holds no transactions")
    parsed = Parsed([])
    for number, transactions in accounts.items():
        title = f"Account {number[-4:]}" if len(accounts) > 1 else name
        parsed.pages.append(f"{title}\n")
        add_grid(parsed, title, [_NAMES, *map(_row, transactions)])
    return parsed


def _row(fields: dict[str, str]) -> list[str]:
    """A transaction's own CURRENCY is that of its amount, while ORIGCURRENCY has been converted."""
    amount = fields.get("TRNAMT", "").replace(",", ".")
    if len(amount.partition(".")[2]) == 3:
        amount += "0"  # Or 1.250 could be read as a thousand and more.
    memo = fields.get("MEMO", "")
    return [
        _DAY.sub(r"\1-\2-\3", fields.get("DTPOSTED", "")),
        fields.get("TRNTYPE", ""),
        fields.get("NAME") or memo,
        memo if fields.get("NAME") else "",
        *([amount[1:], ""] if amount.startswith("-") else ["", amount]),
        fields.get("CURSYM", "") if "CURRENCY" in fields else fields["CURDEF"],
    ]
