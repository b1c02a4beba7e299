import pytest

from pensieve.text.secrets import WITHHELD, find_secret, masked


@pytest.mark.parametrize(
    "text",
    [
        "**Password:** Hunter2024aa",
        "__Password__: `Hunter2024aa`",
        "My db password is: Hunter2024aa",
        "The password for the staging box is Hunter2024aa.",
        "DB_PASS=Hunter2024aa",
        "pw: Zx81kkPq!",
        "export MYSQL_PWD='Hunter2024aa'",
        '{"pass": "Hunter2024aa"}',
        "| Password | Hunter2024aa |",
        "<password>Hunter2024aa</password>",
        "mysql --password Hunter2024aa",
        "'secret' => 'Hunter2024aa'",
        "passphrase: correct-horse7-battery",
        'password = "settings.DATABASE_PASSWORD2"',
        "password: Hunter.2024aa",
        "password: base2024",
        "ENV DB_PASSWORD Hunter2024aa",
        '#define API_KEY "Hunter2024aa"',
        "ALTER ROLE app PASSWORD 'Hunter2024aa';",
        "create user a identified by 'Hunter24';",
        "mysql -u root \\\n  -pHunter24",
        "数据库密码为：Hunter2024aa",
        'password: str = "Hunter2024aa"',
        'PASSWORD = (\n    "Hunter2024aa"\n)',
        'password =\n                "Hunter2024aa";',
        'PASSWORD = \\\n  "Hunter2024aa"',
        'PASSWORD = """\nHunter2024aa\n"""',
        "password: >-\n  Hunter2024aa",
        "- name: DB_PASSWORD\n  value: Hunter2024aa",
    ],
)
def test_a_labelled_credential_is_found(text):
    assert find_secret(text) == "a password or key (line 1)"


@pytest.mark.parametrize(
    "text",
    [
        "The API key is sha256-hashed before storage.",
        "The token is base64url-encoded.",
        "The password is argon2id.",
        "The secret is HMAC-SHA256.",
        "password = settings.DATABASE_PASSWORD2",
        "password = DATABASE_PASSWORD2",
        "token = self.oauth2_token",
        "token = load_oauth2_token()",
        'password = os.environ["DB2"]',
        "password: $DB_PASSWORD_2",
        "The second pass is 2024-03-01b.",
        "bypass=cache2024a",
        "Password: see the vault",
        "The password policy2024 page explains password OAuth2-style resets.",
        "ENV DB_PASSWORD $DB_PASSWORD2",
        "ENV DB_PASSWORD_FILE secrets2/db",
        "CREATE USER app WITH PASSWORD '${APP_PW2}';",
        "mysqldump -uroot -p shop2024db",
        'mysql -p"$MYSQL_PW2024"',
        "A user is identified by oauth2-login.",
    ],
)
def test_talk_of_a_credential_is_not_one(text):
    assert find_secret(text) is None


def test_masking_covers_every_line_of_a_credential_and_no_other():
    key = "-----BEGIN RSA PRIVATE KEY-----\nMIIEow\n-----END RSA PRIVATE KEY-----"
    text = f"before\n{key}\nbetween\npassword:\n  Hunter2024aa\nafter"
    hidden = [WITHHELD]
    assert masked(text).split("\n") == ["before", *hidden * 3, "between", *hidden * 2, "after"]
    assert masked(key.partition("\n")[2]).split("\n") == hidden * 2


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        (
            "Order 5512 broke. My password is Hunter2-Zebra9. Call me.",
            "Order 5512 broke. … Call me.",
        ),
        ("订单坏了。密码是Hunter2024aa。周一联系。", "订单坏了。 … 周一联系。"),
        ("It broke. The password is Hunter22! Zebra9 is its end. Call me.", "It broke. … Call me."),
        ("Try Hunter2024aa. Yes, the password is Hunter2024aa.", "…"),
        ('It broke. The password is "Hunter22! Open Sesame". Call me.', "It broke. …"),
        ("It broke. Password:\nHunter22! Open Sesame\nCall me.", "It broke. …\n…\nCall me."),
        (f"It broke. I used ghp_{'a' * 36}. Call me.", "It broke. … Call me."),
    ],
)
def test_masking_keeps_the_sentences_that_can_hold_no_part_of_a_credential(text, kept):
    assert masked(text) == kept.replace("…", WITHHELD)
