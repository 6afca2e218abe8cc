"""Binary data, random keys and ids, as the machine and the notebook meet them."""

import pytest

from cfkernel.session import Options, Session
from cfkernel.session.conversion import from_python, to_python


def run(source, seed=0):
    return Session().run(source, Options(seed=seed), style="script")


def test_bytes_cross_to_python_and_back():
    assert to_python(from_python([bytearray(b"\0\xff")]), {}) == [b"\0\xff"]
    assert to_python(b"\0\xff", {}, for_json=True) == "AP8="


def test_a_seed_repeats_keys_vectors_and_ids():
    source = """key = generateSecretKey("AES");
        echo([key, encrypt("a", key, "AES/CBC/PKCS5Padding", "hex"), createUniqueID(), createULID()].toList());"""
    first, again, other = (run(source, seed).output.split(",") for seed in (1, 1, 2))
    assert first == again
    assert [one == two for one, two in zip(first, other, strict=True)] == [False] * 4


@pytest.mark.parametrize("seed", range(5))
def test_threads_never_get_the_same_counted_id(seed):
    source = """request.ids = [];
        for (name in ["a", "b"]) thread name=name { loop times=6 { request.ids.append(createUniqueID("counter")); } }
        threadJoin();
        echo(listSort(request.ids.toList(), "text"));"""
    assert run(source, seed).output == "1,2,3,4,5,6,7,8,9,a,b,c"


@pytest.mark.parametrize(
    ("source", "named"),
    [
        ('b = "a".getBytes(); b[1] = 2', "byte"),
        ('encrypt("a", "b", "RSA")', "RSA"),
        ('hmac("a", "b", "SslMacMD5")', "SslMacMD5"),
        ('isIPv6("db.example")', "db.example"),
        ('javaCast("java.util.Date", 1)', "java.util.Date"),
        ("serialize([() => 1])", "function"),
    ],
)
def test_what_we_lack_is_refused_by_name(source, named):
    error = run(source + ";").error
    assert error.type == "unsupported"
    assert named in error.message


def test_xml_entities_are_never_expanded(tmp_path):
    file = tmp_path / "part.xml"
    file.write_text("<b/>")
    assert run(f"""echo(isXML('<!DOCTYPE a [<!ENTITY b SYSTEM "{file.as_uri()}">]><a>&b;</a>'));""").output == "false"
