/* The messages of bash and glibc in other languages, turned back into the English that the forms know. */
#ifndef SJTOP_JUDGE_FAILURE_ENGLISH_H
#define SJTOP_JUDGE_FAILURE_ENGLISH_H

/* Takes TEXT, a line with no no-break spaces, and returns it or its replacement. */
char *in_english(char *text);

#endif
