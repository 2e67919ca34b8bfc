/* The man page, from the tables that --help and the dashboard's help are drawn from. */
#ifndef SJTOP_CLI_MAN_PAGE_H
#define SJTOP_CLI_MAN_PAGE_H

/* As roff, in the user's language, on stdout. */
void man_page_print(void);

#endif
