"""The words that columns are named with, and what each says of its column."""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache


class Role(Enum):
    PERSON = auto()
    FRIEND = auto()
    FRIENDS = auto()
    ID = auto()  # a row's, or a person's
    STATUS = auto()
    OTHER = auto()


PEOPLE_ROLES = (Role.PERSON, Role.FRIEND, Role.FRIENDS, Role.ID)


def _any_of(words: str) -> str:
    return "(?:" + "|".join(sorted(words.split(), key=len, reverse=True)) + ")"


_PERSON = _any_of("""
    person people user member student employee account profile player character author actor
    node vertex ego owner source src from start left requester requestor sender inviter initiator
    blocker follower name username nickname handle login email pupil respondent participant
    usuario persona nombre utilisateur personne nom benutzer nutzer utente pessoa
    姓名 名字 名称 用户 人员 人物 成员 学生 账号 昵称 节点 源 起点 本人 人
""")
_FRIEND = _any_of("""
    friend buddy pal contact connection neighbor neighbour alter other peer partner acquaintance
    target dst dest destination to end right addressee receiver recipient requestee invitee
    blockee blockedid blockeduser dismissedid dismisseduser requestedid requesteduser
    followee followed following knows choice pick nomination nominee
    amigo amiga ami amie amico freund freundin vriend 好友 朋友 目标 终点 对方 联系人
""")
_ID = _any_of("id uid uuid key no number index idx row pk 编号 序号")
_PLURAL = _any_of("s list 列表 们 名单")
_OTHER = _any_of("""
    weight value score count strength rating sign type kind label category relation relationship
    friendship edge link directed group source date time timestamp timeset datetime year day when
    since created updated modified creation met at on by note notes comment comments city age
    gender description first last action tie degree total size 权重 时间 日期 备注 类型 关系 创建
""")
# Things have ids too, and small ones are also some person's.
_THING = _any_of("movie item product post artist track book business page tag event order venue")
_STATUS = _any_of("status state 状态")
_APPROVALS = _any_of("accepted confirmed approved active 已通过 已接受")
_REFUSALS = _any_of("""
    pending requested invited blocked unblocked declined rejected denied removed deleted
    unfriended canceled cancelled ended expired ignored banned inactive enemy enemies foe hostile
    dislike dislikes 待确认 已拒绝 已拉黑
""")
_RANK = _any_of("best close closest first second third fourth fifth st nd rd th")
# A form's title asks the person who fills it in.
_YOUR = "(?:what(?:is|s)|who(?:is|are)|pleaseenter|enter)?(?:your|my)|[你您我]的"
_QUALIFIER = f"(?:{_PERSON}|{_ID}|{_RANK}|{_YOUR}|of|with|is)*"
_ROLES = [
    (Role.ID, f"(?:friendship|edge|relationship)?{_ID}"),
    (
        Role.FRIENDS,
        f"{_QUALIFIER}(?:{_FRIEND}{_QUALIFIER}{_PLURAL}+{_QUALIFIER}|buddies|adjacency)",
    ),
    (Role.FRIEND, f"{_QUALIFIER}{_FRIEND}{_QUALIFIER}"),
    (Role.PERSON, f"(?:{_YOUR})?(?:full)?(?:{_PERSON}|{_ID})+"),
    (
        Role.STATUS,
        f"(?:is|request|{_FRIEND}|{_OTHER})*(?:{_STATUS}|{_APPROVALS}|{_REFUSALS})"
        f"(?:code|{_ID}|{_OTHER})*",
    ),
    (
        Role.OTHER,
        f"(?:{_OTHER}|{_APPROVALS}|{_REFUSALS})(?:{_OTHER}|{_PERSON}|{_ID})*|{_THING}{_ID}"
        f"|(?:{_FRIEND}|{_PERSON})s?{_OTHER}+|(?:n|num|mutual){_FRIEND}s",
    ),
]
# The patterns can backtrack, and no column word is this long.
LONGEST_TITLE = 32
_ENDINGS = {
    ("0", "1"),
    ("1", "2"),
    ("a", "b"),
    ("x", "y"),
    ("i", "j"),
    ("one", "two"),
    ("甲", "乙"),
}

_NEO4J_TYPE = re.compile(r"(?<=\w):(int|long|float|double|boolean|string|date(time)?)$")

REFUSAL = re.compile(_REFUSALS)
APPROVAL = re.compile(_APPROVALS)


def is_status_word(value: str) -> bool:
    return any(words.fullmatch(value.lower()) for words in (REFUSAL, APPROVAL))


def plain(title: str) -> str:
    """Return a title without case, punctuation or width."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", title).casefold())


def stem(title: str) -> str:
    """Return a title without the mark that tells it from its twin: the 1 of `user1_id`."""
    marks = (
        r"(?<!\d)\d{1,2}(?!\d)|(?<=[a-z])[AB](?![a-z])|(?i:(?<=[\W_])(?:[abxy]|one|two)(?![a-z]))"
    )
    return plain(re.sub(marks + r"|\(.*\)", "", unicodedata.normalize("NFKC", title)))


def series_of(title: str) -> str:
    """Return what `Choice 1` shares with `Choice 2`, and `Best friend` with `Second friend`."""
    return re.sub(f"^{_RANK}+", "", stem(title))


@lru_cache(maxsize=4096)
def role_of(title: str) -> Role | None:
    if len(title) > LONGEST_TITLE:
        return None
    word = stem(_NEO4J_TYPE.sub("", title))
    return next((role for role, pattern in _ROLES if re.fullmatch(pattern, word)), None)


def are_twins(first: str, second: str) -> bool:
    """Are these one stem with different endings, such as `hero1` and `hero2`?"""
    if role_of(first) in (Role.PERSON, Role.FRIEND, Role.ID) and stem(first) == stem(second):
        return True
    first, second = sorted((plain(first), plain(second)))
    return any(
        first.endswith(one) and second == first[: -len(one)] + other and first[:-1].isalpha()
        for one, other in _ENDINGS
        if len(first) > len(one) + 2 - (not first.isascii())
    )
