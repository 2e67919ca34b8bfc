#include "testing.h"
#include "util/alloc.h"
#include "util/secrets.h"

TEST(secrets_are_masked_and_look_alikes_are_kept)
{
    static const char *const cases[][2] = {
        {"export HF_TOKEN=abc123 # mine", "export HF_TOKEN=****** # mine"},
        {"PGPASSWORD='two words' psql", "PGPASSWORD='*********' psql"},
        {"{\"api_key\": \"0123456789\"}", "{\"api_key\": \"**********\"}"},
        {"password: abc", "password: ***"},
        {"token <- \"abcd\"", "token <- \"****\""},
        {"login --token abcd --quiet", "login --token **** --quiet"},
        {"http://n1:8888/lab?token=9f8e&x=1", "http://n1:8888/lab?token=****&x=1"},
        {"git clone https://me:p4ss@example.org/a", "git clone https://me:****@example.org/a"},
        {"-H 'Authorization: Bearer abcdefgh12'", "-H 'Authorization: Bearer **********'"},
        {"use ghp_A1b2C3d4E5f6G7h8I9j0 here", "use ghp********************* here"},
        {"sbatch --export=ALL,A=1,B=xy job.sh", "sbatch --export=ALL,A=*,B=** job.sh"},
        {"-----BEGIN RSA PRIVATE KEY-----\nab\n-----END", "-----BEGIN RSA PRIVATE KEY-----\n**\n-----END"},
        {"max_tokens=512 tokenizer=bert PWD=/home/me", NULL},
        {"TOKEN=$(cat ~/.token) API_KEY=\"$KEY\"", NULL},
        {"syntax error near unexpected token `fi'", NULL},
        {"Unexpected token: punc", NULL},
        {"hf_hub_download_with_a_long_name() https://example.org:8080/a@b", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text = xstrdup(cases[i][0]);
        assert_int_equal(secrets_mask(text) > 0, cases[i][1] != NULL);
        assert_own_string(text, cases[i][cases[i][1] != NULL]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(secrets_are_masked_and_look_alikes_are_kept)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
