#include "push/http.h"

#include "util/errors.h"

#if SL_HAVE_CURL

#include <curl/curl.h>
#include <unistd.h>

/* The names that Pyroscope's own clients read. */
#define USER "PYROSCOPE_BASIC_AUTH_USER"
#define PASSWORD "PYROSCOPE_BASIC_AUTH_PASSWORD"
#define TOKEN "PYROSCOPE_AUTH_TOKEN"
#define TENANT "PYROSCOPE_TENANT_ID"

enum {
    REPLY_MAX = 16384,
    QUOTE_MAX = 700,
};

struct sl_http {
    CURL *curl;
    struct curl_slist *headers;
    char *destination;
    char error[CURL_ERROR_SIZE];
    char reply[REPLY_MAX + 1];
    size_t reply_size;
};

/* ---- Opening ---- */

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool are_credentials_usable(void)
{
    static const char *const names[] = {USER, PASSWORD, TOKEN, TENANT};
    for (size_t i = 0; i < SL_COUNT_OF(names); i++) {
        for (const char *at = variable(names[i]); at && *at; at++) {
            if ((unsigned char)*at < ' ' || *at == 0x7f)
                return SL_FAIL("%s holds a line break or another control character", names[i]);
        }
    }
    if (!variable(USER) != !variable(PASSWORD))
        return SL_FAIL("set both " USER " and " PASSWORD ", or neither");
    return !(variable(USER) && variable(TOKEN)) || SL_FAIL("set " TOKEN " or " USER ", not both");
}

static char *part_of(CURLU *url, CURLUPart part)
{
    char *text = NULL;
    curl_url_get(url, part, &text, 0);
    char *copy = sl_format("%s", text ? text : "");
    curl_free(text);
    return copy;
}

static bool has_part(CURLU *url, CURLUPart part, const char *expected)
{
    char *text = part_of(url, part);
    bool is_equal = strcmp(text, expected) == 0;
    free(text);
    return is_equal;
}

/* A bad URL is not quoted, since it may hold a password. */
static bool check_url(CURLU *url, const char *text)
{
    if (curl_url_set(url, CURLUPART_URL, text, 0) != CURLUE_OK ||
        !(has_part(url, CURLUPART_SCHEME, "http") || has_part(url, CURLUPART_SCHEME, "https")))
        return SL_FAIL("--url must be a URL that starts with http:// or https://");
    if (!has_part(url, CURLUPART_USER, "") || !has_part(url, CURLUPART_PASSWORD, ""))
        return SL_FAIL("--url can't hold credentials, which ps would show; set " USER
                       " and " PASSWORD);
    return !strpbrk(text, "?#") || SL_FAIL("--url is the server's address, with no ? or #");
}

static void warn_of_plain_text(CURLU *url)
{
    bool is_local = has_part(url, CURLUPART_HOST, "localhost") ||
                    has_part(url, CURLUPART_HOST, "127.0.0.1") ||
                    has_part(url, CURLUPART_HOST, "[::1]");
    if (!is_local && has_part(url, CURLUPART_SCHEME, "http") && (variable(USER) || variable(TOKEN)))
        sl_say("warning: with http://, the credentials cross the network unencrypted");
}

static char *locate(const char *text, const char *path)
{
    CURLU *url = sl_need(curl_url());
    bool is_fine = check_url(url, text);
    char *base = part_of(url, CURLUPART_URL);
    size_t size = strlen(base);
    while (size > 0 && base[size - 1] == '/')
        base[--size] = '\0';
    bool has_path = size > strlen(path) && strcmp(base + size - strlen(path), path) == 0;
    char *whole = is_fine ? sl_format("%s%s", base, has_path ? "" : path) : NULL;
    if (is_fine)
        warn_of_plain_text(url);
    free(base);
    curl_url_cleanup(url);
    return whole;
}

static void add_header(sl_http *http, const char *start, const char *value)
{
    char *line = sl_format("%s%s", start, value);
    http->headers = sl_need(curl_slist_append(http->headers, line));
    free(line);
}

/* The file of the authorities to trust, or NULL for libcurl's own. */
static const char *certificate_file(void)
{
#ifdef SL_PRECOMPILED
    /* The bundled libcurl does not know where each distribution keeps it. */
    static const char *const usual[] = {"/etc/ssl/certs/ca-certificates.crt",
                                        "/etc/pki/tls/certs/ca-bundle.crt",
                                        "/etc/ssl/ca-bundle.pem"};
    for (size_t i = 0; i < SL_COUNT_OF(usual) && !variable("SSL_CERT_FILE"); i++) {
        if (access(usual[i], R_OK) == 0)
            return usual[i];
    }
#endif
    return variable("SSL_CERT_FILE");
}

static void authenticate(sl_http *http)
{
    curl_easy_setopt(http->curl, CURLOPT_USERNAME, variable(USER));
    curl_easy_setopt(http->curl, CURLOPT_PASSWORD, variable(PASSWORD));
    if (variable(TOKEN))
        add_header(http, "Authorization: Bearer ", variable(TOKEN));
    if (variable(TENANT))
        add_header(http, "X-Scope-OrgID: ", variable(TENANT));
    if (certificate_file())
        curl_easy_setopt(http->curl, CURLOPT_CAINFO, certificate_file());
}

static size_t keep_reply(const char *bytes, size_t one, size_t size, void *context)
{
    sl_http *http = context;
    for (size_t i = 0; i < one * size && http->reply_size < REPLY_MAX; i++)
        http->reply[http->reply_size++] = (char)(bytes[i] ? bytes[i] : ' ');
    return one * size;
}

/* Redirects are not followed, so credentials go only where the user said. */
sl_http *sl_http_open(const char *url, const char *path, uint32_t timeout_seconds)
{
    char *whole = are_credentials_usable() ? locate(url, path) : NULL;
    if (!whole)
        return NULL;
    sl_http *http = sl_zeroed(1, sizeof *http);
    http->curl = sl_need(curl_easy_init());
    http->destination = sl_format("%s %s", whole, variable(TENANT) ? variable(TENANT) : "");
    add_header(http, "Content-Type: ", "application/proto");
    add_header(http, "Connect-Protocol-Version: ", "1");
    add_header(http, "Expect:", "");
    authenticate(http);
    curl_easy_setopt(http->curl, CURLOPT_URL, whole);
    curl_easy_setopt(http->curl, CURLOPT_HTTPHEADER, http->headers);
    curl_easy_setopt(http->curl, CURLOPT_USERAGENT, "slotlight/" SL_VERSION);
    curl_easy_setopt(http->curl, CURLOPT_TIMEOUT, (long)timeout_seconds);
    /* On a kept connection that breaks, libcurl would send again without telling us. */
    curl_easy_setopt(http->curl, CURLOPT_FORBID_REUSE, 1L);
    curl_easy_setopt(http->curl, CURLOPT_ERRORBUFFER, http->error);
    curl_easy_setopt(http->curl, CURLOPT_WRITEFUNCTION, keep_reply);
    curl_easy_setopt(http->curl, CURLOPT_WRITEDATA, http);
    free(whole);
    return http;
}

void sl_http_close(sl_http *http)
{
    curl_easy_cleanup(http->curl);
    curl_slist_free_all(http->headers);
    free(http->destination);
    free(http);
}

const char *sl_http_destination(const sl_http *http)
{
    return http->destination;
}

/* ---- Posting ---- */

/* Some proxies put the request's headers into their error pages. */
static const char *quote_reply(sl_http *http)
{
    const char *secrets[] = {variable(PASSWORD), variable(TOKEN), "Basic ", "Bearer "};
    http->reply[http->reply_size] = '\0';
    for (size_t i = 0; i < SL_COUNT_OF(secrets); i++) {
        if (secrets[i] && strstr(http->reply, secrets[i]))
            return "(its text is left out, as it may hold the credentials)";
    }
    for (char *at = http->reply; *at; at++)
        *at = (char)(*at < ' ' || *at > '~' ? ' ' : *at);
    while (http->reply_size > 0 && http->reply[http->reply_size - 1] == ' ')
        http->reply[--http->reply_size] = '\0';
    return http->reply;
}

static sl_http_verdict judge(long status)
{
    if (status / 100 == 2)
        return SL_HTTP_ACCEPTED;
    if (status == 400 || status == 413 || status == 422)
        return SL_HTTP_REFUSED;
    bool may_pass = status == 408 || status == 429 || status == 499 || status / 100 == 5;
    return may_pass && status != 501 ? SL_HTTP_UNAVAILABLE : SL_HTTP_MISDIRECTED;
}

static void read_status(sl_http *http, long status, sl_http_answer *answer)
{
    const char *type = NULL;
    curl_off_t seconds = 0;
    curl_easy_getinfo(http->curl, CURLINFO_CONTENT_TYPE, &type);
    curl_easy_getinfo(http->curl, CURLINFO_RETRY_AFTER, &seconds);
    answer->retry_after_seconds = seconds > 0 ? (uint64_t)seconds : 0;
    answer->verdict = judge(status);
    answer->may_have_arrived = status >= 499 && answer->verdict == SL_HTTP_UNAVAILABLE;
    const char *detail = quote_reply(http);
    if (status == 401 || status == 403)
        detail = "check " USER " and " PASSWORD ", or " TOKEN ", and " TENANT;
    else if (status / 100 == 3)
        detail = "a redirect is not followed; give --url the final address";
    else if (status == 404 || status == 405)
        detail = "there is no Pyroscope at this --url";
    /* A sign-in page, or a web application that has a page for every path. */
    if (answer->verdict == SL_HTTP_ACCEPTED && type && strcasestr(type, "html")) {
        answer->verdict = SL_HTTP_MISDIRECTED;
        detail = "it is a web page, so there is no Pyroscope at this --url";
    }
    snprintf(answer->reason, sizeof answer->reason, "the server answered %ld%s%.*s", status,
             *detail ? ": " : "", QUOTE_MAX, detail);
}

static void read_failure(sl_http *http, CURLcode code, sl_http_answer *answer)
{
    long sent = 0;
    curl_easy_getinfo(http->curl, CURLINFO_REQUEST_SIZE, &sent);
    bool is_untrusted = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE;
    answer->verdict = is_untrusted ? SL_HTTP_MISDIRECTED : SL_HTTP_UNAVAILABLE;
    answer->may_have_arrived = sent > 0;
    /* libcurl's own text for a bad proxy quotes its URL, password and all. */
    bool is_plain = !*http->error || strchr(http->error, '@');
    snprintf(answer->reason, sizeof answer->reason, "%s",
             is_plain ? curl_easy_strerror(code) : http->error);
}

sl_http_answer sl_http_post(sl_http *http, const sl_vector *body)
{
    http->reply_size = 0;
    *http->error = '\0';
    curl_easy_setopt(http->curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body->count);
    curl_easy_setopt(http->curl, CURLOPT_POSTFIELDS, body->items);
    CURLcode code = curl_easy_perform(http->curl);
    long status = 0;
    curl_easy_getinfo(http->curl, CURLINFO_RESPONSE_CODE, &status);
    sl_http_answer answer = {0};
    /* A status counts, even if the rest of the answer was lost. */
    if (status >= 200)
        read_status(http, status, &answer);
    else
        read_failure(http, code, &answer);
    return answer;
}

#else

sl_http *sl_http_open(SL_UNUSED const char *url, SL_UNUSED const char *path,
                      SL_UNUSED uint32_t timeout_seconds)
{
    sl_say(
        "push needs libcurl: apt-get install libcurl4-openssl-dev, then install Slotlight again");
    return NULL;
}

void sl_http_close(SL_UNUSED sl_http *http)
{
}

const char *sl_http_destination(SL_UNUSED const sl_http *http)
{
    return "";
}

sl_http_answer sl_http_post(SL_UNUSED sl_http *http, SL_UNUSED const sl_vector *body)
{
    return (sl_http_answer){.verdict = SL_HTTP_MISDIRECTED};
}

#endif
