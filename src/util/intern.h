/* Shared, counted strings: ten thousand jobs of one user hold one copy of the name, and equal strings have
 * equal addresses. NULL and "" both intern as NULL. Each intern() is paired with an intern_release(). */
#ifndef SJTOP_UTIL_INTERN_H
#define SJTOP_UTIL_INTERN_H

const char *intern(const char *text);
/* Another share of a string that is interned already. */
const char *intern_share(const char *interned);
void intern_release(const char *interned);
/* Replaces the interned string in *FIELD. */
void intern_set(const char **field, const char *text);

#endif
