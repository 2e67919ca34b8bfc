#include "judge/failure/english.h"

#include "util/alloc.h"
#include "util/buf.h"
#include "util/str.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* As the catalogues of bash and glibc have them in Spanish, French, German, Portuguese and Italian. The last
 * rows are those of other releases. */
static const struct phrase {
    const char *english, *others[5];
} phrases[] = {
    {"line", {"línea", "ligne", "Zeile", "linha", "riga"}},
    {"syntax error",
     {"error sintáctico", "erreur de syntaxe", "Syntaxfehler", "erro de sintaxe", "errore di sintassi"}},
    {"unexpected EOF while",
     {"EOF inesperado mientras", "fin de fichier (EOF) prématurée", "Dateiende beim Suchen",
      "encontrado EOF inesperado", "EOF non atteso durante"}},
    {"command not found",
     {"orden no encontrada", "commande introuvable", "Kommando nicht gefunden", "comando não encontrado",
      "comando non trovato"}},
    {"unbound variable",
     {"variable sin asignar", "variable sans liaison", "variável não associada", "variabile non assegnata"}},
    {"cannot execute binary file",
     {"no se puede ejecutar el fichero binario", "ne peut exécuter le fichier binaire",
      "Kann die Datei nicht ausführen", "impossível executar o arquivo binário",
      "impossibile eseguire il file binario"}},
    {"ambiguous redirect",
     {"redireccionamiento ambiguo", "redirection ambiguë", "Mehrdeutige Umlenkung",
      "redirecionamento ambíguo", "redirezione ambigua"}},
    {"bad substitution",
     {"sustitución errónea", "mauvaise substitution", "Falsche Substitution", "substituição incorreta",
      "sostituzione errata"}},
    {"bad interpreter",
     {"intérprete erróneo", "mauvais interpréteur", "Defekter Interpreter", "interpretador incorreto",
      "interprete errato"}},
    {"No such file or directory",
     {"No existe el fichero o el directorio", "Aucun fichier ou dossier de ce type",
      "Datei oder Verzeichnis nicht gefunden", "Arquivo ou diretório inexistente",
      "File o directory non esistente"}},
    {"Permission denied",
     {"Permiso denegado", "Permission non accordée", "Keine Berechtigung", "Permissão negada",
      "Permesso negato"}},
    {"No space left on device",
     {"No queda espacio en el dispositivo", "Aucun espace disponible sur le périphérique",
      "Auf dem Gerät ist kein Speicherplatz mehr verfügbar", "Não há espaço disponível no dispositivo",
      "Spazio esaurito sul device"}},
    {"Disk quota exceeded",
     {"Se ha excedido la cuota de disco", "Débordement du quota d'espace disque",
      "Der zugewiesene Plattenplatz (Quota) ist überschritten", "Cota da disco excedida",
      "Quota disco superata"}},
    {"Cannot allocate memory",
     {"No se pudo asignar memoria", "Ne peut allouer de la mémoire", "Nicht genügend Hauptspeicher verfügbar",
      "Não foi possível alocar memória", "Impossibile allocare memoria"}},
    {"Read-only file system",
     {"Sistema de ficheros de sólo lectura", "Système de fichiers accessible en lecture seulement",
      "Das Dateisystem ist nur lesbar", "Sistema de arquivos somente para leitura",
      "File system in sola lettura"}},
    {"Is a directory",
     {"Es un directorio", "est un dossier", "Ist ein Verzeichnis", "É um diretório", "È una directory"}},
    {"Segmentation fault",
     {"Violación de segmento", "Erreur de segmentation", "Speicherzugriffsfehler", "Falha de segmentação",
      "Errore di segmentazione"}},
    {"Killed", {"Terminado (killed)", "Processus arrêté", "Getötet", "Morto", "Ucciso"}},
    {"Aborted", {"Abortado", "Abandon", "Abgebrochen", "Annullato"}},
    {"Illegal instruction",
     {"Instrucción ilegal", "Instruction non permise", "Ungültiger Maschinenbefehl", "Instrução ilegal",
      "Istruzione non consentita"}},
    {"Bus error",
     {"Error del bus", "Erreur du bus", "Bus-Zugriffsfehler", "Erro no barramento", "Errore di bus"}},
    {"Floating point exception",
     {"Excepción de coma flotante", "Exception en point flottant", "Gleitkomma-Ausnahme",
      "Exceção de ponto flutuante", "Eccezione in virgola mobile"}},
    {"Input/output error",
     {"Error de entrada/salida", "Erreur d'entrée/sortie", "Eingabe-/Ausgabefehler", "Erro de entrada/saída",
      "Errore di input/output"}},
    {"Address already in use",
     {"La dirección ya se está usando", "Adresse déjà utilisée", "Die Adresse wird bereits verwendet",
      "Endereço já em uso", "Indirizzo già in uso"}},
    {"Network is unreachable",
     {"La red es inaccesible", "Le réseau n'est pas accessible", "Das Netzwerk ist nicht erreichbar",
      "A rede está fora de alcance", "La rete non è raggiungibile"}},
    {"Exec format error",
     {"Formato de ejecutable incorrecto", "Erreur de format pour exec()",
      "Fehler im Format der Programmdatei", "Erro no formato exec", "Formato eseguibile non valido"}},
    {"cannot open shared object file",
     {"no se puede abrir el fichero del objeto compartido", "Ne peut ouvrir le fichier d'objet partagé",
      "Kann die Shared-Object-Datei nicht öffnen", "não é possível abrir arquivo compartilhado",
      "impossibile aprire il file oggetto condiviso"}},
    {"error while loading shared libraries",
     {"error al cargar las bibliotecas compartidas", "erreur lors du chargement des librairies partagées",
      "Fehler beim Laden der Shared Libraries", "erro ao carregar bibliotecas compartilhadas",
      "errore durante il caricamento delle librerie condivise"}},
    {"(core dumped)",
     {"(`core' generado)", "(Speicherabzug geschrieben)", "(imagem do núcleo gravada)",
      "(core dump creato)"}},
    {"command not found", {"no se encontró la orden", "Befehl nicht gefunden"}},
    {"No such file or directory",
     {"No existe el archivo o el directorio", "Aucun fichier ou répertoire de ce type",
      "Arquivo ou diretório não encontrado"}},
};

/* The English of the phrase that TEXT starts with, whose length goes to *LEN; or NULL. */
static const char *phrase_at(const char *text, size_t *len)
{
    for (const struct phrase *each = phrases; each < phrases + COUNT_OF(phrases); each++) {
        for (size_t i = 0; i < COUNT_OF(each->others) && each->others[i]; i++) {
            if (*text != *each->others[i] || !str_starts(text, each->others[i]))
                continue;
            *len = strlen(each->others[i]);
            if (!isalpha((unsigned char)text[*len]))
                return each->english;
        }
    }
    return NULL;
}

char *in_english(char *text)
{
    struct buf out = {0};
    const char *copied = text;
    /* A message follows a colon, an errno or a process id, and is followed by a note on the core file. */
    for (const char *at = text; *at; at += strcspn(at, " "), at += *at == ' ') {
        bool may_start = at == text || at == copied + 1 || (at > text + 1 && strchr(":]0123456789", at[-2]));
        size_t len;
        const char *english =
            may_start && at >= copied && !isdigit((unsigned char)*at) ? phrase_at(at, &len) : NULL;
        if (!english || (at == text && at[len] && !str_starts(at + len, " (")))
            continue;
        buf_add(&out, copied, (size_t)(at - copied));
        buf_puts(&out, english);
        copied = at + len;
    }
    if (copied == text)
        return text;
    buf_puts(&out, copied);
    free(text);
    /* French has a space before a colon. */
    for (char *space; (space = strstr(out.data, " : "));)
        memmove(space, space + 1, strlen(space));
    return out.data;
}
