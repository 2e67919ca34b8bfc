#include "judge/metrics/metric_name.h"

#include "util/alloc.h"
#include "util/str.h"

#include <ctype.h>

/* The first that has one of a name's words describes it. */
static const struct {
    const char *words;
    uint8_t rank;
    int8_t direction;
    bool can_diverge;
} kinds[] = {
    /* Settings and by-products that are named after a result. */
    {"weight weights scale scaler scaling coef coeff factor lambda alpha beta threshold tol tolerance cutoff "
     "steps "
     "freq every interval patience delta target std var time runtime grad norm count size code",
     0, 0, false},
    {"loss losses nll", 8, -1, true},
    {"toteng etotal etot", 8, 0, true},
    {"energy poteng kineng epair epot ekin enthalpy", 5, 0, true},
    {"acc accuracy auc auroc auprc f1 precision recall iou miou dice bleu rouge map ap psnr ssim r2 reward",
     6, 1, false},
    {"ppl perplexity mse rmse mae mape wer cer fid err error residual", 4, -1, false},
    {"temp temperature score", 6, 0, false},
};

/* "valLoss/top5" gives "val loss top5". */
static void split_words(const char *name, char *words)
{
    for (const char *at = name; *at; at++) {
        if (at > name && isupper((unsigned char)*at) && islower((unsigned char)at[-1]))
            *words++ = ' ';
        *words++ = (char)(isalnum((unsigned char)*at) ? tolower((unsigned char)*at) : ' ');
    }
    *words = '\0';
}

static bool has_word(const char *words, const char *list)
{
    for (size_t len; *(words += strspn(words, " ")); words += len) {
        char word[METRIC_NAME] = "";
        memcpy(word, words, len = strcspn(words, " "));
        if (str_listed(list, word))
            return true;
        word[strcspn(word, "0123456789")] = '\0';
        if (*word && str_listed(list, word))
            return true;
    }
    return false;
}

void metric_judge_name(struct metric *metric)
{
    char words[2 * METRIC_NAME];
    split_words(metric->name, words);
    /* LAMMPS's TotEng and E_pair are one word each. */
    if (str_ends(words, " eng") || str_starts(words, "e ")) {
        char *space = strchr(words, ' ');
        memmove(space, space + 1, strlen(space));
    }
    size_t i = 0;
    while (i < COUNT_OF(kinds) && !has_word(words, kinds[i].words))
        i++;
    if (i == COUNT_OF(kinds) || !kinds[i].rank)
        return;
    metric->direction = kinds[i].direction;
    metric->can_diverge = kinds[i].can_diverge;
    /* Results on unseen data say the most, and "best" repeats another. */
    metric->rank =
        (uint8_t)(4 * kinds[i].rank + 4 * has_word(words, "val valid validation eval dev") +
                  3 * has_word(words, "test") + has_word(words, "total") - 10 * has_word(words, "best"));
}

bool name_is_incidental(const char *name)
{
    char words[2 * METRIC_NAME];
    split_words(name, words);
    return has_word(words,
                    "id pid tid uid rank job jobid task host hostname node nodelist port device devices cuda "
                    "gpu worker process version errno code line py java downloading date dir path file "
                    "output run slurm num") &&
           (!has_word(words, "num") || str_eq(words, "v num"));
}
