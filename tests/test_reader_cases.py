"""Small files as people save or type them, each with the right result."""

import json
import re
import shlex

import pytest
from helpers import EXPECTED, content, same
from typer.testing import CliRunner

from graphfriends import BadInput, FriendGraph
from graphfriends.cli.application import application

CASES = [
    json.loads(line)
    for file in ("inputs.jsonl", "tables.jsonl")
    for line in (EXPECTED / file).read_text().splitlines()
]


def write_case(case, folder):
    (folder / case["file"]).write_bytes(case["text"].encode(case.get("encoding", "utf-8")))
    return folder / case["file"]


def options_of(case):
    """Return a case's command-line options as Python's."""
    options, arguments = {}, iter(case.get("args", []))
    for flag in arguments:
        name = flag.removeprefix("--").replace("-", "_")
        if name.endswith("header"):
            options["header"] = name == "header"
        elif name in ("where", "missing"):
            options.setdefault(name, []).append(next(arguments))
        else:
            options[name] = next(arguments).split(",") if name == "columns" else next(arguments)
    return options


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_through_the_load_command(case, tmp_path, server, graph):
    file = write_case(case, tmp_path)
    done = CliRunner().invoke(
        application(), ["load", str(file), *case.get("args", [])], env=server.env
    )
    expected = same(map(tuple, case.get("friendships", [])), case.get("alone", []))
    if done.exit_code or "refused_with" in case:
        words = case.get("refused_with", case.get("or_refused_with"))
        assert (done.exception.exit_status, content(graph)) == (1, same([]))
        assert all(word in str(done.exception) for word in words)
        advised = check_advice(done.exception, file)
        assert "refused_with" in case or not advised or expected in advised
    else:
        assert all(word in done.stderr for word in case.get("notice_with", []))
        assert content(graph) == expected


def check_advice(error, file):
    """Each option that an error offers must load, as it shows. Return the graphs that they give."""
    listed = re.findall(r"(?m)^  (--.*)  reads (.*)$", error.advice)
    in_words = re.findall(
        r"(?:as in|pass|with|or) (--(?:where|missing|sheet|one-sided) (?:'[^']*'|[^\s;,.]+))",
        error.advice,
    )
    found = []
    for arguments, shown in listed + [(one, "") for one in in_words if "--where," not in one]:
        found.append(
            content(FriendGraph.from_files(file, **options_of({"args": shlex.split(arguments)})))
        )
        pairs = [frozenset(pair.split(" -- ")) for pair in shown.split(", ") if " -- " in pair]
        assert {pair for pair in pairs if len(pair) == 2} <= found[-1][0] or ", " in "".join(
            found[-1][1]
        )
    return found


def read(tmp_path, text, **options):
    (tmp_path / "friends.txt").write_bytes(text.encode())
    return content(FriendGraph.from_files(tmp_path / "friends.txt", **options))


# Friendships are written `a=b`, apart by `/`; a name without `=` is a person alone.
READINGS = [
    (":START_ID(User),:END_ID(User),since:int\n1,2,2020\n2,3,2021\n", "1=2/2=3"),
    ('{"graph": {"Ann": ["Bob"], "Bob": ["Ann", "Cy"]}}', "Ann=Bob/Bob=Cy"),
    # separators
    ("Ann,Bob\nBob\tCy\nCy;Di\nDi Ann\n", "Ann=Bob/Bob=Cy/Cy=Di/Di=Ann"),
    ("Ann - Bob\nBob - Mary-Jo\n", "Ann=Bob/Bob=Mary-Jo"),
    ("Ann <-> Bob\nBob<->Cy\n", "Ann=Bob/Bob=Cy"),
    ("a → b\nb → c\n", "a=b/b=c"),
    ("Mary Ann    Bob Ray\nBob Ray    Jo Li\n", "Mary Ann=Bob Ray/Bob Ray=Jo Li"),
    ("  1   2\n 10 200\n  1  10\n", "1=2/10=200/1=10"),
    ("Ann,\tBob\nBob,\tCy\n", "Ann=Bob/Bob=Cy"),
    ("1\x012\n2\x013\n", "1=2/2=3"),
    ("1::2::5\n1::3::5\n", "1=2/1=3"),
    ("张三\u3000李四\n李四\u3000王五\n", "张三=李四/李四=王五"),
    ("u:1,u:2\nu:2,u:3\n", "u:1=u:2/u:2=u:3"),
    ("Al Wu:Bo Li:0.5\nBo Li:Cy Ng:0.5\n", "Al Wu=Bo Li/Bo Li=Cy Ng"),
    ("u:1 u:2\nu:2 u:3\n", "u:1=u:2/u:2=u:3"),
    ("Li, Al;Wu, Bo\nWu, Bo;Ng, Cy\n", "Li, Al=Wu, Bo/Wu, Bo=Ng, Cy"),
    ("Li, Al\tWu, Bo\nLi, Al\tCy\n", "Li, Al=Wu, Bo/Li, Al=Cy"),
    ("Ann,Bob\nBob,Cy\nCy,Mary Lou\n", "Ann=Bob/Bob=Cy/Cy=Mary Lou"),
    ("(1, 2)\n(2, 3)\n", "1=2/2=3"),
    ("('Ann', 'Bob'),\n('Bob', 'Cy')\n", "Ann=Bob/Bob=Cy"),
    # lists
    (
        "Ann Lee: Bob Ray, Cy Wu\nBob Ray: Ann Lee\nDi Fox:\n",
        "Ann Lee=Bob Ray/Ann Lee=Cy Wu/Di Fox",
    ),
    ("Ann: Bob, Cy\nDi: Ed, Flo\n", "Ann=Bob/Ann=Cy/Di=Ed/Di=Flo"),
    ("Ann: Bob, Cy\nAnn: Di, Ed\n", "Ann=Bob/Ann=Cy/Ann=Di/Ann=Ed"),
    ('Ann: Bob, "Li, Al"\nBob: Ann, Cy\n', "Ann=Bob/Ann=Li, Al/Bob=Cy"),
    ("1\t[2, 3]\n2\t[1]\n4\t[]\n", "1=2/1=3/4"),
    ("1 2 3\n2 1 3\n3 1 2\n", "1=2/1=3/2=3"),
    ("Ann,Bob,Cy,\nBob,Ann,,\nDi,,,\n", "Ann=Bob/Ann=Cy/Di"),
    ("Ann,Bob;Cy\nBob,Ann;Cy\n", "Ann=Bob/Ann=Cy/Bob=Cy"),
    ('Ann,"Bob,Cy"\nBob,Ann\nCy,Ann\n', "Ann=Bob/Ann=Cy"),
    ("name,friends\nAnn,Bob,Cy\nDi\n", "Ann=Bob/Ann=Cy/Di"),
    ("name,friends,city\nAnn,Bob;Cy,Rome\nDi,Ed,Oslo\n", "Ann=Bob/Ann=Cy/Di=Ed"),
    ("name,friend1,friend2\nAnn,Bob,Cy\nDi,Ed,\n", "Ann=Bob/Ann=Cy/Di=Ed"),
    ('id,name,friends\n1,Ann,"[2, 3]"\n2,Bob,[1]\n', "1=2/1=3"),
    ('id,name,friends\n1,Ann,"Bob, Cy"\n2,Bob,Ann\n', "Ann=Bob/Ann=Cy"),
    ('user,friends\nAnn,"[""Li, Al"",""Bo""]"\n', "Ann=Li, Al/Ann=Bo"),
    ("姓名,好友\n张三,李四、王五\n李四,张三\n王五,张三\n", "张三=李四/张三=王五"),
    # further columns
    ("1 2 {}\n2 3 {'weight': 3, 'kind': 'a b'}\n", "1=2/2=3"),
    ("1 2 0.5\n3 4 1.5\n", "1=2/3=4"),
    ("Ann,Bob,3\nCy,Di,4\n", "Ann=Bob/Cy=Di"),
    ("1 2 2020-01-01 10:00:00\n3 4 2020-01-02 11:00:00\n", "1=2/3=4"),
    ("1,2,2020-01-01 10:00\n3,4,2020-01-02 11:00\n", "1=2/3=4"),
    ("a;b;1,5\nc;d;2,5\n", "a=b/c=d"),
    ("a -> b, 5\nc -> d, 7\n", "a=b/c=d"),
    ("Ann,Bob,work\nAnn,Cy,school\nBob,Cy,work\n", "Ann=Bob/Ann=Cy/Bob=Cy"),
    ("1,Ann,Bob\n2,Ann,Cy\n", "Ann=Bob/Ann=Cy"),
    (",source,target\n0,1,2\n1,2,3\n", "1=2/2=3"),
    ("Source,Target,Type,Id,Label,Weight\na,b,Undirected,0,,1\n", "a=b"),
    ("user_id,user_name,friend_id,friend_name\n1,Ann,2,Bob\n", "1=2"),
    ("id,requester_id,addressee_id,status\n1,5,6,accepted\n2,6,7,Accepted\n", "5=6/6=7"),
    ("weight,target,source\n5,1,2\n", "1=2"),
    ("user_id\tfriend_id\n1\t2\n3\t\\N\n", "1=2/3"),
    ("source,target,deleted_at,kind\na,b,,friend\nb,c,,friend\n", "a=b/b=c"),
    ("user,friend,gender\n1,2,0\n1,3,1\n", "1=2/1=3"),
    ("id,friend1,friend2\n1,7,8\n2,8,9\n", "7=8/8=9"),
    ("host,guest,weight\nAnn,Bob,4\nBob,Cy,2\n", "Ann=Bob/Bob=Cy"),
    ("Name,Best friend,Second friend\nAnn,Bob,Cy\nBob,Cy,\n", "Ann=Bob/Ann=Cy/Bob=Cy"),
    (
        "Timestamp,Your name,Who do you sit with?,Who do you play with?\n"
        "2026-01-05,Ann,Bob,Cy\n2026-01-05,Bob,Ann,Di\n2026-01-06,Cy,Di,Ann\n2026-01-06,Di,Cy,\n",
        "Ann=Bob/Ann=Cy/Bob=Di/Cy=Di",
    ),
    # matrices
    ("0 1 1\n1 0 0\n1 0 0\n", "0=1/0=2"),
    (",0,1,2\n0,0.0,1.0,0.0\n1,1.0,0.0,0.0\n2,0.0,0.0,0.0\n", "0=1/2"),
    ('"a" "b" "c"\n"a" 0 2 0\n"b" 2 0 5\n"c" 0 5 0\n', "a=b/b=c"),
    ("Class 4,,,\nName,Ann,Bob,Cy\nAnn,,x,\nBob,x,,\nCy,,,\n", "Ann=Bob/Cy"),
    ("Ann,0,1,1\nBob,1,0,0\nCy,1,0,0\n", "Ann=Bob/Ann=Cy"),
    # headers, titles and comments
    ("user1\tuser2\nuser3\tuser4\n", "user1=user2/user3=user4"),
    ("user1,user2\nuser2,Bob\n", "user1=user2/user2=Bob"),
    ("hero1,hero2\nThor,Loki\n", "Thor=Loki"),
    ("Person A,Person B\nAnn,Bob\n", "Ann=Bob"),
    ("foo bar\n1 2\n2 3\n3 4\n", "1=2/2=3/3=4"),
    ("source target weight\n1 2 3\n4 5 6\n", "1=2/4=5"),
    ("# user friend weight\n1 2 3\n4 5 6\n", "1=2/4=5"),
    ("source,target\na,b\nsource,target\nb,c\n", "a=b/b=c"),
    ("sep=;\nsource;target\na;b\n", "a=b"),
    ("Exported: 2026-01-05\nBy: the club\n\nname,friend\nAnn,Bob\n", "Ann=Bob"),
    ("My friends\n\nAnn\tBob\nBob\tCy\n", "Ann=Bob/Bob=Cy"),
    ("Ann,Bob\n\nCy,Di\n", "Ann=Bob/Cy=Di"),
    (",,\n,Ann,Bob\n,Bob,Cy\n", "Ann=Bob/Bob=Cy"),
    ("| name | friend |\n|---|---|\n| Ann | Bob |\n", "Ann=Bob"),
    (" user_id | friend_id \n---------+-----------\n       1 |         2\n(1 row)\n", "1=2"),
    ("```csv\nAnn,Bob\n```\n", "Ann=Bob"),
    ("a b # met at school\nb c\n", "a=b/b=c"),
    ("a,b\n#c,d\n", "a=b"),
    ("# tags\n#a,#b\nc,#a\n", "#a=#b/c=#a"),
    ("% exported\nAnn Bob Cy\nBob Ann\n", "Ann=Bob/Ann=Cy"),
    ("name,friend\nAnn,Bob\nBob，Cy\n", "Ann=Bob/Bob=Cy"),
    ("\xa0Ann\xa0,\u200bBob\nBob,Cy\n", "Ann=Bob/Bob=Cy"),
    ('5" Al,Bo\nBo,Dwayne "Rock" J\n', '5" Al=Bo/Bo=Dwayne "Rock" J'),
]


@pytest.mark.parametrize(("text", "written"), READINGS)
def test_read_with_no_options(tmp_path, text, written):
    parts = [tuple(part.split("=")) for part in written.split("/")]
    expected = same([p for p in parts if len(p) == 2], [p[0] for p in parts if len(p) == 1])
    assert read(tmp_path, text) == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Ann,Bob Ray\nCy,Di Fox\n", "--layout"),
        ("Ann,Bob,Cy\nDi,Ed,Flo\n", "--layout"),
        ("Ann knows Bob\nAnn knows Cy\n", "--columns"),
        ("1,10,20\n2,20,30\n3,10,30\n", "--columns"),
        ("1,10,20,2026-01-05\n2,20,30,2026-01-06\n", "--columns"),
        ("1,2,accepted\n1,3,blocked\n", "--where 3="),
        ("user,friend,is_active\n1,2,true\n1,3,false\n", "--where is_active="),
        ("name,pet\nAnn,Bob\n", "--header"),
        ("Classmates\nAnn,Bob\nBob,Cy\n", "a title or a person"),
        ("Id,Label\n1,Ann\n2,Bob\n", "--columns"),
        ("first_name,last_name,friend\nAnn,Lee,Bob\n", "--columns"),
        ("source,target\nLi, Al,Bo\n", "line 2"),
        ("0,1,1,0,0,0,1,0\n" * 12, "not one with the same people"),
        ("Ann,25\nBob,31\n", "names in one column and numbers"),
        ("name,city\nAnn,Oslo\nBob,Rome\n", "table of people"),
        ("user_id,friend_name\n1,Ann\n2,Bob\n", "--columns"),
        ("blocker,blocked\n1,2\n3,4\n", "--columns blocker,blocked"),
        ("user,friend,sign\n1,2,1\n1,3,-1\n", "--where 'sign>0'"),
        ("1 2 1\n1 3 -1\n1 4 1\n", "--where '3>0'"),
        ("user,friend,accepted_at\n1,2,2026-01-05\n1,3,\n", "--where 'accepted_at!='"),
        ("user,friend,is_blocked\n1,2,t\n1,3,t\n", "is_blocked"),
        ("user,friend,relation\n1,2,friend\n1,3,enemy\n", "--where relation=friend"),
        ("user,friend\n1,123456789012345000\n1,923456789012345000\n", "line 2: .* rounded"),
        ("4 5\n0 1\n1 2\n2 3\n0 3\n0 2\n", "--header"),
        ("nodedef>name VARCHAR\na\n", "GDF"),
        ("-- dump\nCREATE TABLE friends (a int);\n", "SQL"),
        ("# GMT\n1 2\n2 {}\n3 {}\n2 0\n", "multiline"),
        ("Ann,Bob,NA\nCy,Di,3\nCy,Ed,4\nDi,Ed,5\n", "--header"),
        ("% bip unweighted\n1 1\n", "two-sided"),
        ('<?xml version="1.0"?>\n<graphml>', "cannot be read as GraphML"),
        ('*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n*Edgeslist\n1 2 3\n', "Edgeslist is not read"),
        ("1 Ann\n2 Bob\n3 Cy\n#\n1 2\n2 3\n", "Trivial Graph Format"),
        ("friend(ann, bob).\nfriend(bob, cy).\n", "Prolog"),
        ("c note\np edge 3 2\ne 1 2\ne 2 3\n", "DIMACS"),
        ("First Name,Last Name,Company,Connected On\nAnn,Lee,,01 Jan 2020\n", "LinkedIn"),
        ("id,name,age,friends\n0,Al,33,385\n1,Bo,26,2\n2,Cy,55,221\n", "--columns id,friends"),
        ("userId,movieId,rating\n1,2,2.5\n1,9,3.0\n2,9,3.0\n", "do not show"),
        ("a,b,label\n1,2,1\n1,3,0\n2,3,1\n3,4,0\n", "--where label=1"),
        ('a,b\n"c,d\n"e",f\n', "line 2"),
        ("a,b\nb,c\0\n", "line 2"),
        ("a,b\r\nb," + "é" * 501 + "\r\n", "line 2: a name is over"),
    ],
)
def test_refused(tmp_path, text, words):
    with pytest.raises(BadInput, match=f"(?s){words}") as raised:
        read(tmp_path, text)
    check_advice(raised.value, tmp_path / "friends.txt")


@pytest.mark.parametrize(
    ("text", "options", "pairs"),
    [
        ("Ann,Bob Ray\nCy,Di Fox\n", {"layout": "pairs"}, [("Ann", "Bob Ray"), ("Cy", "Di Fox")]),
        ("Ann,Bob Ray\n", {"layout": "lists"}, [("Ann", "Bob"), ("Ann", "Ray")]),
        ("1 2 3\n4 5 6\n", {"layout": "pairs"}, [("1", "2"), ("4", "5")]),
        ("1,10,20\n2,20,30\n", {"columns": [2, 3]}, [("10", "20"), ("20", "30")]),
        ("1,2,accepted\n1,3,blocked\n", {"where": {"3": "accepted"}}, [("1", "2")]),
        (
            "a1,a2,state\n1,2,x\n1,3,y\n1,4,z\n",
            {"where": {"State": ["x", "y"]}},
            [("1", "2"), ("1", "3")],
        ),
        ("a,b,c,d\n1,2,3,4\n", {"columns": ["a", "c", "d"]}, [("1", "3"), ("1", "4")]),
        ("user,friend\n1,-\n1,2\n2,-\n", {"missing": "-"}, [("1", "2")]),
        ("follower,followee\n1,2\n", {"one_sided": "keep"}, [("1", "2")]),
        ("name,pet\nAnn,Bob\n", {"header": True}, [("Ann", "Bob")]),
        ("name,friend\nAnn,Bob\n", {"header": False}, [("name", "friend"), ("Ann", "Bob")]),
    ],
)
def test_options_choose(tmp_path, text, options, pairs):
    assert read(tmp_path, text, **options) == same(pairs)
