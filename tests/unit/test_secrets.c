#include "script/secrets/secrets.h"
#include "testing.h"
#include "util/str.h"
#include "wire/plain_lines.h"

static char *masked(const char *text)
{
    struct secrets *secrets = secrets_new();
    char *result = secrets_masked(secrets, text);
    secrets_free(secrets);
    return result;
}

/* § stands for the secret. */
static const char *const forms[] = {
    "export HF_TOKEN=§ # mine",
    "API_KEY_2=§",
    "DBPASS=§",
    "PGPASSWORD='§' psql",
    "MYSQL_PWD=\"§\"",
    "ROOTPW=§",
    "export SECRET_KEY_BASE=§",
    "setenv API_KEY §",
    "set -x API_TOKEN §",
    "set password = §",
    "TOKEN=${TOKEN:-§}",
    "TOKEN=\"${1:-§}\"",
    ": ${API_KEY:=§}",
    "export API_KEY=\\\n§",
    "P=§\nmysql -u me -p$P",
    "T='§'; curl -H \"Authorization: Bearer ${T}\"",
    "curl -s -u u:§ https://example.org",
    "curl -sSu 'u:§' x",
    "curl --user=u:§ x",
    "curl -uu:§ x",
    "curl -u §: x",
    "curl -u u:'§' x",
    "curl -s \\\n  -u u:§ \\\n  x",
    "ssh h \"curl -u u:§\"",
    "+ /usr/bin/curl -u u:§",
    "mysql -u me -p§ db",
    "mysql -p'§'",
    "sshpass -p§ ssh -p 2222 h",
    "sshpass -p '§' scp a h:",
    "Command '['sshpass', '-p', '§', 'ssh']' returned",
    "['a', '--token', '§']",
    "docker login -u me -p § host",
    "apptainer remote login -p § docker://h",
    "redis-cli -h h -a § ping",
    "smbclient //h/s -U me%§",
    "lftp -u me,§ h",
    "ftp -n h <<E\nuser me §\nget a\nE",
    "open h\r\n  user me \"§\"\r\nbye",
    "lftp -e 'open h; user me §; get a'",
    "lftp -c \"open -u me,§ h\"",
    "echo \"user me §\" | ftp -n h",
    "printf 'open h\\nuser me §\\nbye\\n' | ftp -n",
    "P=§\nftp -n h <<E\nuser $U $P\nE",
    "quote USER me\nquote PASS §\nbye",
    "export VAULT_SECRET_ID=§",
    "vault write auth/approle/login role_id=web secret_id=§",
    "{\"secretId\": \"§\"}",
    "{\"password\":\n\"§\"}",
    "{\r\n  \"api_key\" :\r\n    \"§\",\r\n  \"a\": 1}",
    "db:\n  password:\n    §\n  host: node01",
    "token: # mine\n\n  '§'",
    "- password: >-\n    §\n  host: node01",
    "secret: |\n  §\n  §\nhost: node01",
    "api_keys:\n  - §\n  - \"§\"\nhost: node01",
    "\"api_key\": [\n  \"§\",\n  \"§\"\n]",
    "password:\n  value: §",
    "- name: DB_PASSWORD\n  value: §",
    "{\"name\": \"API_KEY\", \"value\": \"§\"}",
    "token = (\n    \"§\"\n)",
    "<password>\n  §\n</password>",
    "zip -P § a.zip a",
    "7z x -p§ a",
    "openssl enc -k §",
    "sqlplus -s me/§@db",
    "wandb login §",
    "wandb login --relogin §",
    "echo § | docker login --password-stdin",
    "echo '§' | kinit me",
    "kinit me <<< '§'",
    "echo \"§\" > ~/.hf_token",
    "a --token  §",
    "a --token\t§",
    "a --token \\\n   § -q",
    "a --token \\\r\n §",
    "wget --password=§ x",
    "a --api-key \"§\"",
    "a --hf_token §",
    "java -Ddb.password=§",
    "aws configure set aws_secret_access_key §",
    "Authorization: §",
    "-H 'Authorization: Basic §'",
    "-H \"Authorization: token §\"",
    "{'Authorization': 'Bearer §'}",
    "-H \"X-Api-Key: §\" x",
    "-H 'PRIVATE-TOKEN: §'",
    "login(key=\"§\")",
    "wandb.login(key='§')",
    "connect(user='me', password='§')",
    "get(u, auth=('me', '§'))",
    "os.environ[\"HF_TOKEN\"] = \"§\"",
    "os.environ.setdefault('API_KEY', '§')",
    "{\"apiKey\": \"§\"}",
    "-d \"{\\\"password\\\":\\\"§\\\"}\"",
    "token <- \"§\"",
    "  password: §",
    "api_key: §",
    "<password>§</password>",
    "machine h login me password §",
    "CREATE USER a IDENTIFIED BY '§';",
    "Server=h;Pwd=§;Db=d",
    "git clone https://me:§@example.org/a",
    "https://§@example.org/a",
    "https://§:x-oauth-basic@h/a",
    "postgresql://u:§@h:5432/db",
    "redis://:§@h",
    "The API key is §",
    "Incorrect API key provided: §. Try again",
    "password for me: §",
    "password: str = \"§\"",
    "$ENV{API_KEY} = '§';",
    "mc alias set m https://h admin §",
    "send \"§\\r\"",
    "KEY=§",
    "h:5432:db:me:§",
    "conn.login('me', '§', done)",
    "https://h/a?sv=1&sig=§&se=2",
    "http://n1:8888/lab?token=§",
    "https://h/a?key=§",
    "https://hooks.slack.com/services/§",
    "https://discord.com/api/webhooks/§",
    "https://api.telegram.org/bot§",
    "SLACK_WEBHOOK_URL=§",
    "sbatch --export=ALL,A=§,B=§ job.sh",
    "\033[1mpassword\033[0m=§",
    "TOKEN=§\nValueError: bad value '§'",
    "cannot log in with §.\nPASSWORD=§",
};

static char *filled(const char *form, const char *value)
{
    struct buf text = {0};
    for (const char *mark; (mark = strstr(form, "§")); form = mark + strlen("§"))
        buf_printf(&text, "%.*s%s", (int)(mark - form), form, value);
    buf_puts(&text, form);
    return buf_take(&text);
}

TEST(each_form_loses_its_secret_and_nothing_else)
{
    static const char *const values[] = {"hunter22", "Tr0ub4dor-x_3", "correcthorsebattery", "S3cret!zq",
                                         "0123456789abcdef0123456789abcdef01234567"};
    size_t wrong = 0;
    for (size_t i = 0; i < COUNT_OF(forms) * COUNT_OF(values); i++) {
        const char *form = forms[i / COUNT_OF(values)];
        const char *value = values[i % COUNT_OF(values)];
        char stars[64] = "";
        memset(stars, '*', strlen(value));
        char *text = filled(form, value);
        char *expected = filled(form, stars);
        char *result = masked(text);
        if (!str_eq(result, expected) && ++wrong)
            print_error("%s\n  gave %s\n", text, result);
        free(result);
        free(expected);
        free(text);
    }
    assert_int_equal(wrong, 0);
}

TEST(odd_values_are_masked_whole)
{
    static const char *const cases[][2] = {
        {"PGPASSWORD='two words' psql", "PGPASSWORD='*********' psql"},
        {"TOKEN=plum77;run\nplum77", "TOKEN=**********\n******"},
        {"ftp -n\nuser me plum\nquote pass pear", "ftp -n\nuser me ****\nquote pass ****"},
        {"LICENSE=hunter22 PASSWORD=#a1\nb", "LICENSE=******** PASSWORD=***\nb"},
        {"SECRET_ID=x", "SECRET_ID=*"},
        {"LICENSE=ABCD-EFGH-IJKL", "LICENSE=**************"},
        {"export GUROBI_LICENSE='7f3k9q2m'", "export GUROBI_LICENSE='********'"},
        {"a --licence 12345-67890-12345", "a --licence *****************"},
        {"activation_code: AB12-CD34", "activation_code: *********"},
        {"password: abc", "password: ***"},
        {"PASSWORD=a,b;c)d; echo", "PASSWORD=*******; echo"},
        {"PASSWORD=pa\\$s\\ w0rd\npa$s w0rd", "PASSWORD=***********\n*********"},
        {"PASSWORD='$ecr3t'", "PASSWORD='******'"},
        {"ftp://me:p@ss@h/a ftp://me:p/ss@h/a", "ftp://me:****@h/a ftp://me:****@h/a"},
        {"openssl enc -pass pass:plum7 plum7", "openssl enc -pass ********** *****"},
        {"Cookie: a=plum77; b=pear88", "Cookie: ********; b=******"},
        {"use ghp_A1b2C3d4E5f6G7h8I9j0 here", "use ghp********************* here"},
        {"sbatch --export=ALL,A=1,B=xy job.sh", "sbatch --export=ALL,A=*,B=** job.sh"},
        {"-----BEGIN RSA PRIVATE KEY-----\nab\n-----END", "-----BEGIN RSA PRIVATE KEY-----\n**\n-----END"},
        {"TOKEN=abcdef12345 cut abcdef1...", "TOKEN=*********** cut *******..."},
        {"PASSWORD=lion /home/lion/a million lion", "PASSWORD=**** /home/lion/a million ****"},
        {"run q8Zr2LmX0vTb7KpW3nYc now", "run ******************** now"},
        {"/data/q8Zr2LmX0vTb7KpW3nYc/a", "/data/********************/a"},
        {"a 9f8e7d6c5b4a39281706f5e4d3c2b1a0", "a ********************************"},
        {"a wJ4lrXU/K7MDeN9G/bPx+RfiC5Y", "a ***************************"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_own_string(masked(cases[i][0]), cases[i][1]);
}

TEST(paths_modules_and_errors_stay_readable)
{
    static const char *const texts[] = {
        "max_tokens=512 tokenizer=bert PWD=/home/me --pad_token '<pad>' --use_auth_token True",
        "TOKEN=$(cat ~/.token) API_KEY=\"$KEY\" TOKEN_FILE=t SSH_KEY=/home/me/.ssh/id_rsa",
        "syntax error near unexpected token `fi'",
        "Unexpected token: punc",
        "KeyError: 'layer1_0'",
        "Permission denied (publickey,password).",
        "Error: invalid token: expired",
        "    login(token=args.token, key=load(path))",
        "hf_hub_download_with_a_long_name() https://example.org:8080/a@b",
        "mkdir -p out; ssh -p 2222 me@h; sbatch -p gpu a; docker run -p 80:80 a; mysql -p db; sort -u a:b",
        "module load PyTorch/2.1.2-foss-2023a-CUDA-12.1.1",
        "zlib-1.3-gcc-12.2.0-q5hfp3zk7w2xjv6cmd4rtb2yngl7aeso",
        "/scratch/work/3f/9f8e7d6c5b4a39281706f5e4d3c2b1/SRR1234567_H3K27ac_rep1_R1.fastq.gz",
        "git checkout 9f8e7d6c5b4a39281706f5e4d3c2b1a09f8e7d6c",
        "undefined symbol: _ZN3c106detail14torchCheckFailEPKcS2_jRKSs in XLMRobertaForSequenceClassification",
        "docker://ubuntu:jammy/a@sha256:9f8e7d6c5b4a39281706f5e4d3c2b1a0 ssh://git@example.org/a",
        "LICENSE=27000@lic01 LM_LICENSE=/opt/a1/b234 LICENSE=a123.lic LICENSE_SERVER=lic-0001 LICENSE=MIT",
        "license: BSD-3-Clause\nlicense: Apache-2.0\nlicense: CC-BY-NC-SA",
        "Licenses=ansys:4 --license=matlab2023b",
        "activation=relu6 serial=20240101 LICENSE=$SITE_LICENSE",
        "aws secretsmanager get-secret-value --secret-id prod/db; SECRET_ID_FILE=id secret_id_ttl=10m",
        "user alice node01\nuser\t0m0.003s",
        "ftp: no such user on node01\nuser alice not found\nuser me\nget file01",
        "Password:\nPermission denied\nPASSWORD=\n  run01x\ntoken:\nnode01",
        "if not token:\n    return\nfor key in secret:\n    step01\npassword:\n  file: a\nauth:\n  ldap01:\n",
        "secrets:\n  - db_password\n{\"token\":\n  null, \"auth\": {\n  \"kind\": 1}}",
        "JobCredentialPrivateKey = (null)\nAuthType = auth/munge",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_own_string(masked(texts[i]), texts[i]);
}

TEST(the_environment_names_secrets_too)
{
    assert_own_string(masked("plum-tree-7 pear-tree fig-tree oak-tree; sshpass -p $INNOCENT"),
                      "*********** ********* ******** oak-tree; sshpass -p $INNOCENT");
}

TEST(nearly_all_random_words_are_masked)
{
    static const char *const alphabets[] = {
        "0123456789abcdef", "abcdefghijklmnopqrstuvwxyz0123456789",
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789",
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_",
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"};
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(alphabets); i++) {
        for (size_t len = 24; len <= 40; len += 8) {
            int missed = 0;
            for (int round = 0; round < 1000; round++) {
                char word[41] = "";
                for (size_t at = 0; at < len; at++) {
                    seed = seed * 6364136223846793005U + 1442695040888963407U;
                    word[at] = alphabets[i][(seed >> 33) % strlen(alphabets[i])];
                }
                char *result = masked(word);
                missed += strspn(result + 3, "*") < len - 3;
                free(result);
            }
            print_message("alphabet %zu, length %zu: %d of 1000 missed\n", i, len, missed);
            assert_in_range(missed, 0, 30);
        }
    }
}

static void keep_block(void *context, const char *name, const struct buf *text)
{
    assert_string_equal(name, "log");
    buf_add(context, buf_str(text), text->len);
}

TEST(any_bytes_come_back_from_a_plain_block)
{
    static const char *const pieces[] = {"\n", "\r",      "",  "%",    "%{",   "%{}", "%{0a}",
                                         "}",  "@sjtop ", "é", "\xff", "\033", "a b"};
    for (size_t i = 0; i < COUNT_OF(pieces) * COUNT_OF(pieces) * COUNT_OF(pieces); i++) {
        struct buf text = {0};
        struct buf file = {0};
        struct buf back = {0};
        for (size_t rest = i, count = 0; count < 3; count++, rest /= COUNT_OF(pieces)) {
            const char *piece = pieces[rest % COUNT_OF(pieces)];
            buf_add(&text, piece, *piece ? strlen(piece) : 1);
        }
        plain_put_block(&file, "log", &text);
        assert_true(plain_read(file.data, &(struct plain_reader){NULL, keep_block, &back}));
        assert_int_equal(back.len, text.len);
        assert_memory_equal(back.data, text.data, text.len);
        buf_free(&text);
        buf_free(&file);
        buf_free(&back);
    }
}

int main(void)
{
    clearenv();
    setenv("MY_API_KEY", "plum-tree-7", 1);
    setenv("DATABASE", "postgresql://me:pear-tree@h/db", 1);
    setenv("INNOCENT", "fig-tree", 1);
    setenv("PROJECT", "oak-tree", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_loses_its_secret_and_nothing_else),
        cmocka_unit_test(odd_values_are_masked_whole),
        cmocka_unit_test(paths_modules_and_errors_stay_readable),
        cmocka_unit_test(nearly_all_random_words_are_masked),
        cmocka_unit_test(the_environment_names_secrets_too),
        cmocka_unit_test(any_bytes_come_back_from_a_plain_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
