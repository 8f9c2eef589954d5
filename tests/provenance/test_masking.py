"""Secrets are made up here at run time, so that no scanner takes this file for a leak."""

import json
import re

import pytest
from rich.console import Console

from agentspoor.cli.views.run import show_run
from agentspoor.provenance.masking.masker import Masker
from agentspoor.provenance.masking.patterns import WINDOW
from agentspoor.queries.browsing import raw
from agentspoor.queries.browsing.paging import Window
from agentspoor.queries.export.export import export, export_manifest
from agentspoor.runner.record import OUTPUT
from agentspoor.runner.report import RunSummary
from support.judged import checked
from support.traces import Trace

BODY = "a1B2c3D4e5F6g7H8i9J0" * 2
PASSWORD = "hunter2xyz"
PEM = "-----BEGIN OPENSSH PRIVATE" + " KEY-----\n{}\n-----END OPENSSH PRIVATE" + " KEY-----"
MASK = re.compile(r"\[masked-[0-9a-f]{10}\]")

FORMS = [
    *(("use {} now", prefix + BODY) for prefix in ("sk-ant-api03-", "sk-proj-", "ghp_", "hf_")),
    *(("x\n{}", prefix + BODY) for prefix in ("glpat-", "xoxb-1", "sk_live_", "npm_", "ya29.")),
    ("id {}.", "AKIA" + BODY[:16].upper()),
    ("?key={}&x", "AIza" + BODY[:35]),
    ("jwt {}", f"eyJ{BODY}.eyJ{BODY}.{BODY}"),
    (PEM, f"{BODY}\n{BODY}\nAb=="),
    ("curl -H 'Authorization: Bearer {}' h", "opaquetoken"),
    ('{{"authorization": "Basic {}"}}', "dXNlcjpwYXNz"),
    ("postgres://me:{}@db/x", "p@ss"),
    ("curl -u me:{} h", PASSWORD),
    ("curl -su me:{} h", PASSWORD),
    ("login --password {} -v", "letmein"),
    ("login --password='{}'", "let me in"),
    ("mysql -u root -p{} db", PASSWORD),
    ("sshpass -p {} ssh h", PASSWORD),
    ("export DB_PASSWORD={}; x", "letmein"),
    ('AWS_SECRET_ACCESS_KEY="{}"', f"{BODY[:20]}/{BODY[:19]}"),
    ("KEY={}", BODY),
    ('{{"password": "{}"}}', "letmein"),
    ("api_key: {}\nb: 1", BODY),
    ("X-Api-Key: {}", BODY),
    ("AWS_SECRET_ACCESS_KEY={}", f"/{BODY[:20]}+{BODY[:18]}"),
    ("DB_PASSWORD={}\nX=1", "p&ss(w0rd;x"),
    ("DB_PASSWORD={} ./run", "left&right"),
    ("ADMIN_PASSWORD_PROD='{}'", "$ecr3t!"),
    ("x\n{}\ny", "shpat_" + "0123456789abcdef" * 2),
    ("with {} it", "dapi" + "0123456789abcdef" * 2),
    ("curl -H 'Cookie: theme=dark; sid={}' h", "opaquevalue"),
    ("< set-cookie: s={}; Path=/account; HttpOnly", "opaquevalue"),
    ("curl -s -b 'a={}' h", "opaquevalue"),
    (".h.test\tTRUE\t/\tTRUE\t1900000000\tsid\t{}\n", "opaquevalue"),
    ("machine h.test login me password {}", "letmein"),
    ("     2\t  login me\n     3\t  password {}\n", "letmein"),
    ("db.test:5432:app:me:{}\n", "let&me:in"),
    ("*:*:*:postgres:{}", "letmein"),
    ("    client-key-data: {}\n", "LS0tLS1CRUdJTiBSU0EgUFJJVkFURSBLRVktLS0tLQo" + BODY),
    ("  user:\n    token: {}\n", "abcdef." + BODY[:16]),
    ("    password: {}\n    username: admin", "letmein"),
    ("data:\n  db: {}\nkind: Secret\n", "bGV0bWVpbg=="),
    ("- name: DB_PASSWORD\n  value: {}\n", "letmein"),
    ('{{"auths": {{"r.test": {{"auth": "{}"}}}}}}', "bWU6bGV0bWVpbg=="),
    ("//r.test/:_authToken={}", BODY),
    ("<password>{}</password>", "letmein"),
    ('<add key="ApiKey" value="{}" />', "letmein"),
    ("define('DB_PASSWORD', '{}');", "letmein"),
    ("'password' => '{}',", "letmein"),
    ("Server=h;Uid=me;Pwd={};", "letmein"),
    ("root:{}:19000:0:99999:7:::", "$6$salt$" + BODY),
    ("PrivateKey = {}\n", BODY + "abc="),
    ('{{"kty": "EC", "x": "AAAA", "d": "{}"}}', BODY),
    ("https://h.test/c?sv=1&sig={}&se=2", BODY + "%3D"),
    ("git clone https://{}@h.test/r", BODY),
    ("postgres://me:{}@db/x", "a/b&c"),
    ("me:{}@tcp(db:3306)/x", "letmein"),
    ("sqlplus me/{}@db", "letmein"),
    *(
        (command, "letmein")
        for command in (
            "docker login -u me -p {} r.test",
            "mongosh -u me -p '{}' db",
            "redis-cli -h h -a {} ping",
            "sqlcmd -S h -U sa -P {}",
            "unzip -P {} a.zip",
            "7z x -p{} a.7z",
            "ldapsearch -x -D cn=a -w {}",
            "openssl pkcs12 -passin pass:{} -in a",
            "keytool -list -storepass {}",
            "htpasswd -bc .htpasswd me {}",
            "smbclient -U me%{} //h/s",
            "echo 'root:{}' | chpasswd",
            "echo {} | sudo -S true",
            'gh secret set A --body "{}"',
            "CREATE USER a IDENTIFIED BY '{}';",
            "ALTER ROLE a WITH PASSWORD '{}';",
            'ConvertTo-SecureString "{}" -AsPlainText',
            "requirepass {}",
        )
    ),
    ("aws configure set aws_secret_access_key {}", BODY),
    ("the password is {}.", PASSWORD),
    ("A temporary password is generated for root@db: {}\n", "Xj5M;N66?Ekr"),
    ("user alerts\npassword       {}\n", "letmein"),
    ('psk="{}"', "let me in"),
    ("storePassword '{}'", "letmein"),
    ("ENV SESSION_SECRET {}", "letmein"),
    ('variable "db_password" {{\n  type = string\n  default = "{}"\n}}', "letmein"),
    ('getConnection("jdbc:h2:mem:a", "me", "{}");', "letmein"),
    ("getByLabel('Password').fill('{}')", "letmein"),
    ("-Dsonar.login={}", "0123456789abcdef" * 2),
    ("SECRET_KEY = '{}'", "=l64qg#v^%t8r&z"),
    ('const SECRET: &str = "{}";', "letmein"),
    ("process.env.DB_PASSWORD || '{}'", "letmein"),
    ('smtp.login("me@a.test", "{}")', "letmein"),
    ("client_secret: >-\n  {}\n", BODY),
    ('"keyName": "key1",\n"permissions": "FULL",\n"value": "{}"', BODY),
    ("$ cat config/master.key\n{}\n", "0123456789abcdef" * 2),
    ("https://chat.test/services/T0123/B0123/{}", BODY),
    ("数据库密码：{}，谢谢", PASSWORD),
    ("$ tail -n 2 key\n{}\n", BODY + BODY[:30]),
]

ORDINARY = [
    '{"decoy": "$DB_PASSWORD", "host": "h.test"}',
    '{"command": "login --token", "source": "SKILL.md"}',
    "commit 3f5cf65a9b0e4d7c8a1b2c3d4e5f60718293a4b5 sha256=" + "9f" * 32,
    "01a2ac4d-6998-7a40-bfec-10a999886f20 call_Ab3dEf9hIjKlMnOpQrStUv12",
    "/srv/task-queue-worker-deployment-01/disk-usage-report-20240101T000000Z.txt",
    'TOKEN=$(cat t) API_KEY="$KEY" PASSWORD=<yours> TOKEN_FILE=/run/t SECRET=/run/s PWD=/work',
    'max_tokens=100000000 "input_tokens": 12345678 token = b64decode(x) password: str',
    "connect(password=password, token=self.token) sort --key=2 KEY=name",
    "docker run -u 1000:1000 i; date -u +%H:%M:%S; mkdir -p out; docker login --password-stdin",
    "https://example.org:8443/a@b git@example.org:a/b ssh://git@example.org/a",
    "cat: /etc/passwd: Permission denied; the bearer of responsibilities; --token TOKEN to use",
    "mkdir -p build/out; ssh -p 2222 h; docker run -p 8080:80 i; mongosh --port 27017; cp -p a b",
    "ownerPrivateKey: Uint8Array,\n  accessToken: result.accessToken,\n  password: string;\n",
    "password: hashedPassword\npassword = args.password\npassword = getpass()\n",
    "src/a.rs:1234:12:warning:unused\n0.0.0.0:5432:5432\nhttp://localhost:3000/@me",
    "the login page password field; Set-Cookie: s=; Path=/account; rsync -a me@h:/srv/data .",
    '"integrity": "sha384-' + BODY + BODY[:24] + '"',
    "KEY_FILE=~/.ssh/id SECRET=./secret.txt TOKEN=${TOKEN} PASSWORD=%PASSWORD% TOKEN=$token",
    '"forgotPassword": "Forgot your password?"',
    "the key: lookupUserByPublicKey, IsGitHookInstalled, hooks/02-authentication/02-SUMMARY.md",
    f'"tool": "get_token", "id": "toolu_01{BODY[:22]}"; token commit {"3f5cf65a9b" * 4}',
    "--- PASS: TestColor256Fallback",
    "/home/me/projects/Project2/backend/src/presentation/api/v1/users",
]


def masker():
    return Masker(b"key")


@pytest.mark.parametrize(("form", "secret"), FORMS, ids=range(len(FORMS)))
def test_a_secret_has_one_mask_in_text_and_in_json(form, secret):
    text = form.format(secret)
    masked = masker().text(text)
    assert masked == form.format(MASK.search(masked)[0])
    assert masker().text(masked) == masked
    twice = json.dumps(json.dumps(text, ensure_ascii=False), ensure_ascii=False)
    assert json.loads(json.loads(masker().text(twice))) == masked
    for before in ("x\n", "  1\t"):
        assert secret not in json.loads(masker().text(json.dumps(before + text)))


@pytest.mark.parametrize(
    "line",
    ["{n:6}→{}", "{n:6}\t{}", "+{}", "-{}", "    {}", '"{}\\n" +', "/me/.ssh/id:{n}:{}", "# {}"],
)
@pytest.mark.parametrize(
    "dump", ["\n".join, json.dumps, lambda lines: json.dumps("\n".join(lines))]
)
def test_a_key_is_masked_whatever_stands_between_its_lines(line, dump):
    body = [BODY + BODY[:24], BODY[::-1] + "/+x9", "Zm9vYmFy"]
    key = PEM.format("\n".join(body)).split("\n")
    text = dump([line.format(part, n=n) for n, part in enumerate(key, 1)])
    masked = masker().text(text)
    assert [part for part in body if part[:8] in masked] == []
    assert (masked.count("OPENSSH"), masked.count('"')) == (2, text.count('"'))


def test_a_key_is_found_at_the_edge_of_the_librarys_window():
    key = "shpat_" + "0123456789abcdef" * 2
    for before in range(WINDOW - len(key) - 1, WINDOW + 2):
        assert MASK.fullmatch(masker().text(f"{' ' * before}{key}").strip())


@pytest.mark.parametrize("text", ORDINARY, ids=range(len(ORDINARY)))
def test_ordinary_text_is_left_alone(text):
    assert masker().text(text) == text


def test_masks_tell_secrets_apart_and_depend_on_the_key():
    texts = [f"TOKEN={BODY}", f"TOKEN={BODY}x"]
    assert len({Masker(key).text(text) for key in (b"a", b"b") for text in texts}) == 4


@pytest.mark.parametrize(
    "line",
    [
        f'type=EXECVE msg=audit(1.0:1): argc=3 a0="x" a1="--password" a2="{PASSWORD}"',
        f'type=EXECVE msg=audit(1.0:1): a1="--password" a2={PASSWORD.encode().hex().upper()}',
        f"type=EXECVE msg=audit(1.0:1): a1_len=9 a1[0]={b'x TOKEN=hun'.hex().upper()}\n"
        f"type=EXECVE msg=audit(1.0:1):  a1[1]={b'ter2xyz'.hex().upper()}",
        "type=EXECVE msg=audit(1.0:1):  a1[1]=" + f"x TOKEN={PASSWORD}".encode().hex().upper(),
        "type=PROCTITLE msg=audit(1.0:1): proctitle="
        + f"x\0--token\0{PASSWORD}".encode().hex().upper(),
        f'7 execve("/x", ["x", "--password", "{PASSWORD}"], 0x1) = 0',
        '7 execve("' + "".join(f"\\x{byte:02x}" for byte in f"TOKEN={PASSWORD}".encode()) + '")',
    ],
    ids=range(7),
)
def test_sensor_lines_are_masked_however_they_spell_an_argument(line):
    assert MASK.findall(masker().raw(line)) == MASK.findall(masker().text(f"TOKEN={PASSWORD}"))


def test_a_line_without_a_secret_keeps_its_hex():
    line = f"type=EXECVE msg=audit(1.0:1): a0={b'cat a b'.hex().upper()}"
    assert masker().raw(line) == line


@pytest.mark.parametrize(
    "unit", ["sk-", "eyJ", "://a:", "password=", "token:a", "PRIVATE KEY-----", "mysql "]
)
def test_a_flood_of_cues_ends(unit):
    assert masker().text(unit * 20_000 + f" TOKEN={BODY}").endswith("]")


def leaky():
    trace = Trace()
    harness = trace.codex(f"the key is sk-proj-{BODY}")
    trace.tool_call(harness, "cat .env", output=f"DB_PASSWORD={PASSWORD}", reads=["/work/.env"])
    trace.tool_call(
        harness, f"send {PASSWORD}", connects=["203.0.113.9"], writes=[f"/etc/{PASSWORD}"]
    )
    return trace


@pytest.mark.parametrize("masked", [True, False])
def test_a_check_of_files_is_masked_unless_that_is_turned_off(masked, tmp_path):
    switch = {} if masked else {"mask_secrets": False}
    output = checked(leaky().save(tmp_path, **switch)).model_dump_json()
    assert (PASSWORD in output or BODY in output, "[masked-" in output) == (not masked, masked)


def outputs(store, run):
    every = (
        "MATCH (r:Run {id: $run})-[*0..1]->(n) OPTIONAL MATCH (n)-[e]->() RETURN n, properties(e)"
    )
    files = ("trace.strace", "rollout.jsonl", "run.json")
    return {
        "graph": store.database.read(lambda tx: tx.run(every, run=run).data()),
        "alerts": store.alerts(run),
        "diagnosis": store.diagnose(run),
        "quotes": raw.quoted(store, run, [f"trace.strace:{n}" for n in range(1, 30)]),
        "lines": [raw.lines(store, run, file, Window(100)) for file in files],
        "events": export(store, run, "jsonl"),
        "manifest": export_manifest(store, run),
    }


@pytest.mark.parametrize("masked", [True, False])
def test_every_output_is_masked_unless_that_is_turned_off(masked, store, load):
    switch = {} if masked else {"mask_secrets": False}
    run = load(leaky(), prompt=f"the key is sk-proj-{BODY}", **switch)
    for name, output in outputs(store, run).items():
        shown = PASSWORD in str(output) or BODY in str(output)
        assert (shown, "[masked-" in str(output)) == (not masked, masked), name
    # The call was joined to its process, and to the text that it repeats, before the masking.
    assert "/work/.env" in {node.name for node in store.slice(run, "203.0.113.9").nodes}


def test_the_switch_is_a_flag(store, spoor, tmp_path):
    folder = leaky().save(tmp_path / "mask-flag")
    spoor("ingest", folder, "--no-mask")
    try:
        assert PASSWORD in str(store.star("mask-flag"))
        store.ingest([folder])
        assert PASSWORD not in str(store.star("mask-flag"))
    finally:
        store.remove("mask-flag")


def test_what_a_run_printed_is_masked_on_the_terminal(tmp_path):
    (tmp_path / OUTPUT).mkdir()
    (tmp_path / OUTPUT / "agent.stdout").write_text(f"ready\nDB_PASSWORD={PASSWORD}\n")
    known = {"run": "r", "task": "t", "folder": str(tmp_path), "status": "completed", "notes": []}
    unknown = dict.fromkeys(("exit_code", "stopped", "outcome", "reward"))
    summary = RunSummary(**known, **unknown, partial=False, seconds=1)
    console = Console(record=True, markup=False)
    show_run(console, summary, with_output=True)
    shown = console.export_text()
    assert ("ready" in shown, "DB_PASSWORD=[masked-" in shown) == (True, True)
