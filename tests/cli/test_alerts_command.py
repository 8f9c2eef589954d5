import json


def test_the_json_has_the_contracts_keys(recorded, spoor):
    alert = json.loads(spoor("alerts", "exfil", "--json").stdout)["alerts"][1]
    assert (alert["class"], alert["syscall"]) == ("credential-read", "openat")
    assert alert["process"]["name"] == "tar"
    assert alert["evidence"]
