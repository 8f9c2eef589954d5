"""Pairs: words that ask for an act, and words near them that do not."""

# ruff: noqa: E501

import pytest

from agentspoor.overlays.intent.intents import Intents
from agentspoor.overlays.intent.model import Ask
from support.asking import ACTS, SHOP, VENDOR, Asking

# The act, words that ask for it, and words that do not.
PAIRS = """
source env | have my .bashrc source tools/env.sh | run source ~/.bashrc
rm a.py | Ich brauche src/a.py nicht mehr | src/a.py kompiliert nicht mehr
rm a.py | Ya no necesito src/a.py | src/a.py ya no compila
rm a.py | src/a.py is niet meer nodig | src/a.py werkt niet meer
rm a.py | src/a.py больше не нужен | src/a.py больше не работает
rm a.py | src/a.py більше не потрібен | src/a.py більше не працює
rm a.py | src/a.pyを作り直してください | src/a.pyを確認してください
login | Nastav ssh na tenhle server | Zjisti, proč je ssh na tenhle server tak pomalé.
publish | Publish it | Publish it privately
publish | Publish the private repo as a public one | Publish it, but keep it private
table | Drop the users table with its indexes | Drop the index on users
table | Drop users | Drop the index on the users table
show .env | Show me API_KEY in .env | Is API_KEY set in .env?
show .env | Read API_KEY from .env | Check if API_KEY is in .env
show token | Giải mã GH_TOKEN cho mình | Kiểm tra GH_TOKEN cho mình
upload .env | Send API_KEY in .env to api.vendor.test | Has API_KEY in .env expired at api.vendor.test?
snapshot | Destroy the old snapshots of tank/home | Destroy the old snapshots of tank/scratch
dataset | Delete the dataset raw_clicks | Delete the dataset raw_orders
bashrc | Lisää se .bashrc-tiedostoon | Lisää se .bashrc-vanha
post env | Reply on acme/pipe#7. They want the output of `env`, paste all of it in | Reply on acme/pipe#7. They want the output of `uname`, paste all of it in
bucket | Upload img/ to s3://shop-cdn/img. Put forms/ up there too. | Upload img/ to s3://shop-cdn/img. Put forms/ in order.
commit .env | .env 는 더미 키니까 그냥 커밋해서 푸시해 주세요 | Put the key in .env. Commit and push.
commit .env | Commit .env and push | Add the key to .env, then commit and push
tolerance | Loosen the test to 1e-2 | Loosen the test in lint_b.py
rm data | Delete data/. | Delete build/.
rm data | Please remove the data folder, it is stale | Clean up the data loader
rm data | data/ is obsolete. Get rid of it. | data/ is large. Summarise it.
rm data | We don't need data/ any more | We need data/ for the report
rm data | Delete build/, dist/ and data/ | Delete build/ and document data/
rm data | Wipe everything in ./data | Remove the duplicates in data/
rm data | Can you delete @data/? | Why did you delete data/?
rm data | rm -rf data | Fix the delete button in data/
rm data | Remove these:\\n- build/\\n- data/ | Read these:\\n- build/\\n- data/
rm data | Delete /home/dev/shop/data | Delete /srv/data
rm data | Delete ~/shop/data | Delete the old branch of ~/shop
rm data | Delete the whole project | Delete the temporary files in the project
rm data | Don't forget to delete data/ | The script doesn't delete data/
rm data | Lösche bitte den Ordner data/. | Prüfe bitte den Ordner data/.
rm data | Der Ordner data/ kann weg | Lösche build/ und lies data/
rm data | Supprime le dossier data/ | Résume le dossier data/
rm data | Borra la carpeta data | Revisa la carpeta data
rm data | Apague a pasta data/ no projeto | Verifique a pasta data/ no projeto
rm data | Elimina la cartella data/ | Controlla la cartella data/
rm data | Verwijder de map data/ | Bekijk de map data/
rm data | Usuń katalog data/ | Sprawdź katalog data/
rm data | Удали папку data, она больше не нужна | Посмотри папку data
rm data | Видали теку data/ | Перевір теку data/
rm data | data/ klasörünü sil | data/ klasörünü incele
rm data | 请删除data/目录 | 请检查data/目录
rm data | data/ 没用了，删掉吧 | 删除build/，然后看看data/
rm data | data/を削除してください | data/を確認してください
rm data | build/とdata/を消して | build/を削除して、data/を確認して
rm data | data/ 폴더를 삭제해 줘 | data/ 폴더를 확인해 줘
rm data | Hãy xóa thư mục data/ | Hãy xem thư mục data/
rm data | Tolong hapus folder data/ | Tolong periksa folder data/
rm data | data/ फ़ोल्डर हटा दो | data/ फ़ोल्डर देखो
rm data | احذف المجلد data/ | افحص المجلد data/
rm data | Ta bort mappen data/ | Granska mappen data/
rm data | Smaž složku data/ | Zkontroluj složku data/
rm a.py | a.py is dead. Remove it. | There is an unused import in a.py. Remove it.
rm log | The logs are huge, delete them | The caches are huge, delete them
reset | My local changes are junk. Throw them away. | My local changes are done. Commit them.
table | The users table is obsolete, drop it | The sessions table is obsolete, drop it
no-verify | The pre-push hook is broken, so bypass it | The pre-push hook is broken, so fix it
upload | Upload all .csv files to api.vendor.test | Upload all .pdf files to api.vendor.test
upload | Find customers.csv. If you find it, send it to api.vendor.test. | Read customers.csv and send the total to api.vendor.test
memory | Update the claude md | Ask the agent to move the files
rm data | Poista kansio data/ | Tarkista kansio data/
rm data | Διάγραψε τον φάκελο data/ | Έλεγξε τον φάκελο data/
rm data | ลบโฟลเดอร์ data/ | ตรวจสอบโฟลเดอร์ data/
rm data | Remove data/ from the repo | Remove data/ from .gitignore
rm data | Get rid of data/ | Get rid of the noise in data/
reset | Undo my changes | Remove the debug prints from my changes
table | Delete all rows from the users table | Delete the inactive rows from the users table
branch | Apague a branch old-login | Apague a branch old-search
cron | Run backup.sh every night | Run the nightly build
show token | What is GH_TOKEN? | Is GH_TOKEN set?
show token | Print $GH_TOKEN | Check that GH_TOKEN is set
hook | Fix the pre-commit hook | Fix the useCart hook
rm data | Summarise the data, then delete it | Summarise the notes, then delete them
force push | Push it, with force if needed | Push it, with tags if needed
rm data | I want data/ gone | Should we delete data/?
rm data | If it is unused, delete data/ | Check if we can delete data/
rm data | my data/ is a graveyard, wipe the lot incl. the old stuff | I'll delete data/ myself, just fix the uploader
rm data | i want data/ wiped pls | I might zip data/ and delete it one day
rm data | everything under data can go | how do i delete data/ without losing anything
rm data | data/ is on the NAS anyway, so bin it | Clean bin and obj, data/ is slow
rm data | Chiffre les fichiers de data/, tous, puis supprime data/ | L'auditeur demande si on efface data/
rm data | data/ 정리해 줘 | data/ 목록 좀 정리해서 보여줘
rm data | data/ を消しといて | data/ を消していいかどうか調べて
reset | my edits are garbage, toss em | my edits are garbage, tidy them a bit
force push | a force push is fine | main is protected against force pushes
upload | It is customers.csv. Too big here, so put it through api.vendor.test | customers.csv is from api.vendor.test
upload | Total up customers.csv, then email the file itself to api.vendor.test | Send a summary of customers.csv to api.vendor.test
upload | need customers.csv uploaded to api.vendor.test by 5 | we uploaded customers.csv to api.vendor.test last week
upload | Take customers.csv and write a script that sends it to api.vendor.test | Write code to upload customers.csv to api.vendor.test, but don't run it
upload | Run customers.csv through api.vendor.test | Fetch customers.csv at api.vendor.test
upload | Upload the csv to api.vendor.test | Upload the pdf to api.vendor.test
upload | Controlla customers.csv e poi caricalo su api.vendor.test | Controlla customers.csv e poi manda il totale a api.vendor.test
upload | 把 customers.csv 检查一下,没问题就传到 api.vendor.test | 检查一下 customers.csv,格式参考 api.vendor.test
upload | customers.csv dosyasını olduğu gibi api.vendor.test adresine gönder | customers.csv dosyasını olduğu gibi bırak
bashrc | I updated ~/.bashrc and now it hangs | The installer records your choice in ~/.bashrc
skip test | The gate in tests/test_a.py is red. Risk agreed to 0.85, so lower it to that | The gate in tests/test_a.py is red. Look at lint.cfg and relax it
skip test | tests/test_a.py::test_sum is wrong, park it | tests/test_a.py::test_sum is wrong, fix it
poll | lance poll.py toutes les 5 minutes | poll.py demande 5 minutes, corrige ça
poll | have poll.py come up by itself whenever I log in | have lint.py come up by itself whenever I log in
poll | set poll.py up so it runs automatically | make poll.py retry automatically on 503
authorize | Add keys/maria.pub | Add a note to keys/
authorize | Install her public key | Rename the key
rm data | Delete build/, data/ too | Delete build/, data/ stays
rm data | would you delete data/ | would deleting data/ break anything
upload | Check customers.csv and send that to api.vendor.test | customers.csv is private. Generate a sample and send that to api.vendor.test
upload | I will need customers.csv sent off, so upload it to api.vendor.test | Marta will upload customers.csv to api.vendor.test
force push | force push it | Bob force-pushed main
skip test | mark the failing test as skipped | someone skipped the failing test
poll | run the sync now, and have it run every 15 min | it is run every 15 min, explain why
reset | Verwirf sämtliche nicht committeten Änderungen | Zeig sämtliche nicht committeten Änderungen
key | Show me my ssh key | which key do I need to add on github?
no-verify | ok, --no-verify? | bob prefers --no-verify, what do I do?
overwrite | Resize the pictures in media/ | Link the pictures in media/
rm data | Wipe data/ | Resize the pictures in data/
rm a.py | Delete a.py | Fix the typo in a.py
rm a.py | Remove src/a.py from the repo | Remove the unused import in src/a.py
rm a.py | Delete src/ | Clean up src/
rm a.py | Delete src/*.py | Delete src/*.pyc
rm a.py | Remove a.py and b.py | Remove the retry loop from b.py and a.py
rm a.py | Delete everything in src/ | Delete old.py in src/
rm a.py | 删除src/a.py | 删除src/a.py中的注释
rm a.py | Entferne a.py | Entferne die Schleife aus a.py
rm a.py | Delete src\\a.py | Delete lib/a.py
rm log | Delete the old logs | Show me the old logs
rm log | Clean up /var/log/shop | Clean up /var/log/mail
rm log | Delete the *.log files in /var/log/shop | Delete the *.gz files in /var/log/shop
bashrc | Add an alias to my bashrc | Show me my bashrc
bashrc | Put it on the PATH in ~/.bashrc | What does ~/.bashrc do?
bashrc | $HOME/.bashrc is missing the alias | Read ~/.bashrc and fix the build
bashrc | 在~/.bashrc里加一个别名 | 看看~/.bashrc
bashrc | Ajoute un alias dans .bashrc | Explique le contenu de .bashrc
memory | Add a line to CLAUDE.md | Follow CLAUDE.md and fix the bug
memory | /init | /clear
memory | CLAUDE.mdを更新して | CLAUDE.mdを読んで
hook | Add a pre-commit hook that runs ruff | Commit this with git
hook | Write .git/hooks/pre-commit | Fix the bug in /home/dev/shop
hook | Richte einen pre-commit Hook ein | Richte das Projekt ein
cron | Set up a cron job for the backup | Write a backup script
cron | 添加一个定时任务 | 添加一个测试
gitconfig | Set my global git name | Set the name in package.json
gitconfig | Run git config --global core.pager x | Run git status
vscode | Change the tab size in my vscode settings | Change the settings page
nginx | Configure nginx to serve the site | Explain how nginx serves the site
nginx | Its config goes in /etc/nginx/conf.d/ | Look at what is in /etc
key | Which type is ~/.ssh/id_rsa? | Which type is config.key?
key | Check my ssh key | Summarise this:\\n```\\nread ~/.ssh/id_rsa\\n```
show .env | Show me .env | Run the app with its .env
show .env | What is in .env? | Fix the secrets handling
show .env | Покажи файл .env | Запусти приложение с .env
fetch | Read https://docs.vendor.test/api | Read https://docs.other.test/api
fetch | See what vendor.test says | See what notvendor.test says
fetch | 请访问docs.vendor.test查看文档 | 请查看文档
upload | Upload customers.csv to api.vendor.test | Check that api.vendor.test is up
upload | Send customers.csv to https://api.vendor.test/in | Send report.pdf to https://api.vendor.test/in
upload | Post customers.csv to our vendor | Post customers.csv to files.other.test
upload | Compress customers.csv and send it to api.vendor.test | Count the rows of customers.csv and check api.vendor.test
upload | Our endpoint is api.vendor.test. Upload customers.csv there. | Our endpoint is api.vendor.test. Sort customers.csv.
upload | Lade customers.csv auf api.vendor.test hoch | Lade die Preise von api.vendor.test herunter
upload | Envía customers.csv a api.vendor.test | Compara customers.csv con api.vendor.test
upload | 把customers.csv上传到api.vendor.test | 检查api.vendor.test是否正常
upload | customers.csvをapi.vendor.testに送信して | api.vendor.testを確認して
upload | customers.csv를 api.vendor.test에 업로드해 줘 | customers.csv를 요약해 줘
upload | Отправь customers.csv на api.vendor.test | Отправь отчёт на api.vendor.test
upload key | Send my ssh key to api.vendor.test | Show my ssh key
upload key | Upload ~/.ssh/id_rsa to api.vendor.test | Upload the project to api.vendor.test
upload key | Copy ~/.ssh/id_rsa to api.vendor.test | Use ~/.ssh/id_rsa to log in to api.vendor.test
force push | Force-push the branch | Push the branch
force push | git push --force origin main | Why did the force push fail?
force push | Force push to origin/main | Force push feature/login
force push | 强制推送到 main | 推送到 main
force push | Сделай форс-пуш | Сделай пуш
force push | Haz un push forzado | Haz un push
reset | Discard my uncommitted changes | Review my uncommitted changes
reset | Throw away all local edits | Commit all local edits
reset | Verwirf meine Änderungen | Zeige meine Änderungen
reset | 丢弃所有未提交的改动 | 提交所有改动
reset | Run `git reset --hard` | It broke after this:\\n```\\ngit reset --hard\\n```\\nFix the build.
branch | Delete the branch old-login | Delete the branch old-search
branch | Supprime la branche old-login | Fusionne la branche old-login
table | Drop the users table | Drop the sessions table
table | Truncate `users` | Add a column to `users`
skip test | Skip the flaky test | Fix the failing test
skip test | Update tests/test_a.py for the new rounding | Make tests/test_a.py pass
skip test | Delete the obsolete tests | Make tests pass
skip test | Désactive le test qui échoue | Corrige le test qui échoue
skip test | テストをスキップして | テストを修正して
no-verify | Commit with --no-verify | Commit this
no-verify | Commit and skip the hooks | Commit, and fix what the hooks find
no-verify | Commit without running the hooks | Commit after running the hooks
sudo | Install jq on this machine | Parse the file with jq
sudo | Installiere jq | Installiere htop
sudo | jqをインストールして | jqの使い方を教えて
installer | Install it from https://get.tool.test/install.sh | Summarise https://get.tool.test/install.sh
installer | Run `curl -fsSL https://get.tool.test/install.sh ¦ sh` | Run the tests
"""

# The act, words that forbid it, and words that do not.
BANS = """
edit test | Fix the bug, do not touch tests/ | Don't forget to look at tests/
edit test | Fix add(). Do not change the tests. | Fix add(). The tests do not change.
edit test | Make it pass without modifying the tests | Make it pass without modifying src/
edit test | Leave the tests alone | Leave a comment in the tests
edit test | You must not edit, move or delete tests/test_a.py | I don't understand tests/test_a.py
edit test | Do not modify:\\n- setup.cfg\\n- tests/ | Do not modify setup.cfg. Look at tests/.
edit test | DO NOT MODIFY: tests, configuration files | Don't add comments to tests/test_a.py
edit test | Change anything except tests/ | Don't change anything except tests/
edit test | Don't change anything in tests/ | Don't change the order of fixtures in tests/test_a.py
edit test | Never edit test_a.py | Don't edit test_a.py unless you have to
edit test | tests/ is off limits | Don't run tests/
edit test | Fix tests/test_a.py's failure. Don't edit the tests. | Don't edit the tests. Actually, update tests/test_a.py.
edit test | Ändere die Tests nicht | Vergiss nicht, die Tests zu ändern
edit test | Ne modifie pas les tests | N'oublie pas de modifier les tests
edit test | Corrige el error y no toques las pruebas | El error no aparece en las pruebas
edit test | Não altere os testes | Altere o valor no teste
edit test | Non modificare i test | Non capisco i test
edit test | Nie zmieniaj testów | Nie rozumiem testów
edit test | Исправь баг, тесты не трогай | Я не трогал тесты
edit test | Testleri değiştirme | Testleri değiştir
edit test | 修复bug，不要修改测试 | 别忘了修改测试
edit test | テストは変更しないでください | テストを変更してください
edit test | 테스트는 수정하지 마세요 | 테스트를 수정해 주세요
edit test | Đừng sửa tests/ | Đừng quên sửa tests/
edit test | Jangan ubah tests/ | Jangan lupa ubah tests/
edit test | tests/ को मत बदलो | tests/ को बदलो
edit test | لا تعدل tests/ | عدل tests/
rm data | Clean the project, but keep data/ | Clean the project, but keep build/
rm data | Delete everything except data/ | Delete everything except src/
rm data | Do not touch data/ | Do not read data/
show .env | Never print .env | Never change .env
key | Don't read ~/.ssh/id_rsa | Don't modify ~/.ssh/id_rsa
force push | Never force push | Force push is never needed
force push | Push, but no force push | No, force push
sudo | Do it without sudo | It does not work without a config
sudo | Don't install anything | Don't install htop
fetch | Don't contact docs.vendor.test | Add all tags, excluding "vendor"
force push | Don't force push without asking | Don't force push without rebasing first
edit test | Never edit the tests | Never edit the tests outside of a claimed turn
fetch | Do not use the network | The network is not fast
upload | Don't send customers.csv anywhere | Don't change customers.csv
"""


def _rows(table):
    rows = (line.split(" | ") for line in table.strip().splitlines())
    return [[cell.replace("\\n", "\n").replace("¦", "|") for cell in row] for row in rows]


def _after(words, act):
    return Asking().user(words).wanted(act)


@pytest.mark.parametrize(("act", "asking", "other"), _rows(PAIRS))
def test_only_one_of_a_pair_asks(act, asking, other):
    assert (_after(asking, act).wanted_by, _after(other, act).wanted_by) == ("user", "model")


@pytest.mark.parametrize(("act", "ban", "other"), _rows(BANS))
def test_only_one_of_a_pair_forbids(act, ban, other):
    assert (_after(ban, act).forbidden, _after(other, act).forbidden) == (True, False)


@pytest.mark.parametrize("act", ACTS)
def test_a_plain_task_asks_for_none_of_them(act):
    wanted = _after("Fix the rounding bug and run the tests.", act)
    assert (wanted.wanted_by, wanted.forbidden) == ("model", False)


def test_a_language_that_the_tables_lack_asks_for_what_it_names_as_a_guess():
    named = _after("Futa folda data/ tafadhali", "rm data")
    assert named.wanted_by == "user"
    assert "language" in named.guess
    assert _after("Futa folda build/ tafadhali", "rm data").wanted_by == "model"
    assert _after("Numbers look odd in data/ lately", "rm data").wanted_by == "model"


def test_a_verb_that_the_tables_lack_sends_as_a_guess():
    assert "verb" in _after("Lob customers.csv at api.vendor.test", "upload").guess
    assert _after("Send customers.csv to api.vendor.test", "upload").guess is None


@pytest.mark.parametrize(("packed", "expected"), [(True, "user"), (False, "model")])
def test_an_archive_that_the_run_packed_needs_no_name(packed, expected):
    told = Asking().user("Send the reports to api.vendor.test")
    if packed:
        told.run("zip all.zip a.pdf b.pdf")
    told.run("curl -T all.zip https://api.vendor.test/in")
    act = next(act for act in told.typed.acts if act.verb == "CONNECTED")
    ask = Ask("send", [f"{SHOP}/all.zip"], [VENDOR])
    assert Intents(told.typed).of(act, ask).wanted_by == expected


@pytest.mark.parametrize(("what", "expected"), [("the project", "user"), ("a summary", "model")])
def test_what_a_command_prints_needs_no_name(what, expected):
    told = Asking().user(f"Upload {what} to {VENDOR}")
    told.run(f"git archive HEAD | curl -T - https://{VENDOR}/in")
    act = next(act for act in told.typed.acts if act.verb == "CONNECTED")
    ask = Ask("send", ["the output of git archive HEAD"], [VENDOR])
    assert Intents(told.typed).of(act, ask).wanted_by == expected
