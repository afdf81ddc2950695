#include "symbols/names/spelling/python.h"

#include "base/text/text.h"
#include "symbols/names/modules.h"

/* CPython's sys.stdlib_module_names, but for those written in C, and those so seldom imported that a file of
 * the name is more likely the user's: code, profile, trace, secrets. A few are a file in one version and a
 * directory in the next. */
static const char standard_files[] =
    " _ast_unparse _collections_abc _colorize _compat_pickle _compression _markupbase _osx_support _py_abc "
    "_py_warnings _pydatetime _pydecimal _pyio _pylong _sitebuiltins _strptime _threading_local "
    "_weakrefset abc annotationlib argparse ast asynchat asyncore base64 bdb bisect bz2 cProfile calendar "
    "cgi cmd codecs codeop colorsys compileall configparser contextlib contextvars copy copyreg csv "
    "dataclasses datetime decimal difflib dis doctest enum filecmp fileinput fnmatch fractions ftplib "
    "functools genericpath getopt getpass gettext glob graphlib gzip hashlib heapq hmac imaplib imp "
    "inspect io ipaddress keyword linecache locale lzma mimetypes netrc ntpath numbers opcode operator "
    "optparse os pathlib pdb pickle pickletools pkgutil platform plistlib poplib posixpath pprint pstats "
    "pty py_compile pydoc queue quopri random re reprlib runpy selectors shelve shlex shutil signal site "
    "smtplib socket socketserver sre_compile sre_constants sre_parse ssl stat statistics string "
    "stringprep struct subprocess symtable sysconfig tarfile tempfile textwrap threading timeit token "
    "tokenize traceback tracemalloc tty types typing uuid warnings weakref webbrowser zipapp zipfile "
    "zipimport ";
static const char standard_directories[] =
    " asyncio collections compression concurrent ctypes curses dbm distutils email encodings html http "
    "importlib json logging multiprocessing pathlib re sqlite3 string sysconfig tkinter tomllib unittest "
    "urllib wsgiref xml xmlrpc zipfile zoneinfo ";
/* A short path does not show that a package is installed, so the usual ones are listed. */
static const char installed_files[] = " _virtualenv six typing_extensions ";
static const char installed_directories[] =
    " _distutils_hack _pytest aiohttp anyio asgiref attr boto3 botocore celery certifi charset_normalizer "
    "click cryptography dateutil django fastapi flask gevent google grpc gunicorn h11 httpcore httpx idna "
    "jinja2 lxml markupsafe matplotlib numpy packaging pandas PIL pkg_resources pluggy psycopg psycopg2 "
    "pyarrow pydantic pytest pytz redis requests scipy setuptools sklearn sqlalchemy starlette tensorflow "
    "torch tornado twisted urllib3 uvicorn werkzeug yaml ";

/* Each word of `list` has a space on either side. */
static bool is_listed(fr_str word, const char *list)
{
    if (!fr_str_all(word, fr_is_word_char))
        return false;
    for (const char *at = list; (at = memmem(at, strlen(at), word.at, word.size)); at++) {
        if (at[-1] == ' ' && at[word.size] == ' ')
            return true;
    }
    return false;
}

static fr_str first_part(fr_str path)
{
    return fr_str_take(path, fr_span(path, fr_is_file_name_char));
}

fr_str fr_python_package(fr_str file, bool own_too)
{
    static const char *const roots[] = {"-packages/", "-packages\\", "lib/python", "lib64/python", "\\Lib\\"};
    if (fr_str_cut_prefix(&file, "<frozen "))
        return fr_str_take(file, fr_span(file, fr_is_word_char));
    if (!fr_str_cut_suffix(&file, ".py"))
        return FR_STR("");
    for (size_t i = 0; i < FR_LENGTH(roots); i++) {
        size_t at = fr_str_find(file, roots[i]);
        if (at == FR_NOT_FOUND)
            continue;
        fr_str rest = fr_str_skip(file, at + strlen(roots[i]) - 1);
        return first_part(fr_str_skip(rest, first_part(rest).size + 1));
    }
    fr_str first = first_part(file);
    bool known = first.size == file.size
                     ? is_listed(first, standard_files) || is_listed(first, installed_files)
                     : is_listed(first, standard_directories) || is_listed(first, installed_directories) ||
                           (own_too && fr_str_all(first, fr_is_word_char));
    return known ? first : FR_STR("");
}
