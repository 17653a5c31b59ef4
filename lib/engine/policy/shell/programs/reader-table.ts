// Programs that only read, with the options that keep them so. Any option that is not listed asks.
import type { Reach } from '../../survey.js';
import { spec, type OptionSpec } from './options.js';

export interface Reader {
  options: OptionSpec;
  /** What it does with its operands; `text` means that they are not paths. */
  operands: Reach | 'text';
  /** A further operand would be a file to write, or something to set. */
  maxOperands?: number;
  /** Without operands it reads the current folder. */
  here?: boolean;
  /** Options with which it follows the links that it meets below a folder. */
  follows?: string[];
}

const reader = (operands: Reader['operands'], short: string, long = '', more: Partial<Reader> = {}): Reader => ({
  options: spec(short, `help version ${long}`),
  operands,
  ...more,
});

const checksum = reader('content', 'btza:', 'binary text tag zero algorithm:');

const grep = reader(
  'content',
  '#EFGPiyvwxcLlnhHoqsbTuZzaIUrRe:f<m:A:B:C:',
  `extended-regexp fixed-strings basic-regexp perl-regexp regexp: file< ignore-case no-ignore-case invert-match
   word-regexp line-regexp count color? colour? files-without-match files-with-matches max-count: only-matching quiet
   silent no-messages byte-offset with-filename no-filename label: line-number initial-tab null null-data after-context:
   before-context: context? group-separator: no-group-separator text binary binary-files: exclude: exclude-dir:
   exclude-from< include: recursive dereference-recursive line-buffered`,
  { follows: ['-R', '--dereference-recursive'] },
);

const awk = reader('content', 'F:v:', 'field-separator: assign: posix');

export const READERS = new Map<string, Reader>(
  Object.entries({
    ls: reader(
      'names',
      '1aAbBcCdefFgGhHiklLmnNoOpqQrRsStTuUvwxXZ@I:',
      `all almost-all author escape block-size: color? directory classify? file-type format: full-time
       group-directories-first no-group human-readable si hide: ignore: indicator-style: inode dereference literal
       numeric-uid-gid quote-name quoting-style: reverse recursive size sort: time: time-style: width: zero`,
      { here: true, follows: ['-L', '--dereference'] },
    ),
    tree: reader(
      'names',
      'adfxiqNQpugshDFvtcUrCnJXASL:P:I:',
      'dirsfirst filesfirst noreport prune gitignore du si matchdirs ignore-case filelimit: charset: sort: timefmt:',
      { here: true },
    ),
    du: reader(
      'names',
      '0abcDhHklmPsSxAB:d:t:',
      'all apparent-size block-size: bytes total max-depth: human-readable inodes si summarize threshold: time? exclude: one-file-system',
      { here: true },
    ),
    df: reader('text', 'ahHiklmPTt:x:', 'all human-readable inodes local print-type total type: exclude-type: output?'),
    stat: reader('names', 'Lftxc:', 'dereference file-system format: printf: terse'),
    file: reader('names', 'bhiIkLN0', 'brief mime mime-type mime-encoding dereference no-dereference keep-going'),
    wc: reader('names', 'clmwL', 'bytes chars lines words max-line-length total:'),
    realpath: reader(
      'names',
      'emLPqsz',
      'canonicalize-existing canonicalize-missing no-symlinks relative-to: relative-base:',
    ),
    readlink: reader('names', 'femnqsvz', 'canonicalize canonicalize-existing canonicalize-missing no-newline'),

    cat: reader(
      'content',
      'AbeEnstTuv',
      'show-all number-nonblank show-ends number squeeze-blank show-tabs show-nonprinting',
    ),
    tac: reader('content', 'brs:', 'before regex separator:'),
    rev: reader('content', ''),
    nl: reader('content', 'pb:d:f:h:i:l:n:s:v:w:', 'body-numbering: number-format: number-separator: number-width:'),
    head: reader('content', '#qvzc:n:', 'bytes: lines: quiet silent verbose zero-terminated'),
    tail: reader('content', '#fFqrvzc:n:s:', 'bytes: lines: follow? retry pid: quiet silent verbose zero-terminated'),
    cut: reader(
      'content',
      'nszb:c:d:f:',
      'bytes: characters: delimiter: fields: complement only-delimited output-delimiter:',
    ),
    paste: reader('content', 'szd:', 'delimiters: serial'),
    join: reader('content', 'iza:e:j:o:t:v:1:2:', 'ignore-case header check-order nocheck-order'),
    comm: reader('content', '123z', 'check-order nocheck-order output-delimiter: total'),
    column: reader('content', 'tnxc:s:o:N:', 'table separator: output-separator: table-columns:'),
    fold: reader('content', '#bsw:', 'bytes spaces width:'),
    fmt: reader('content', '#csuw:', 'width:'),
    expand: reader('content', 'it:', 'initial tabs:'),
    sort: reader(
      'content',
      'bdfgiMhnRrVcCmsuzk:t:S:',
      `ignore-leading-blanks dictionary-order ignore-case general-numeric-sort month-sort human-numeric-sort numeric-sort
       random-sort reverse version-sort sort: check? key: merge stable field-separator: unique zero-terminated parallel:`,
    ),
    uniq: reader(
      'content',
      'cdDiuzf:s:w:',
      'count repeated all-repeated? group? ignore-case unique skip-fields: skip-chars: check-chars: zero-terminated',
      { maxOperands: 1 },
    ),
    diff: reader(
      'content',
      'abBcdeEinNpqrstTuwyZC:U:F:I:W:x:X<',
      `brief report-identical-files context? unified? side-by-side width: left-column suppress-common-lines
       show-c-function label: expand-tabs recursive no-dereference new-file exclude: exclude-from< ignore-case
       ignore-trailing-space ignore-space-change ignore-all-space ignore-blank-lines ignore-matching-lines: text
       strip-trailing-cr minimal color? normal`,
    ),
    cmp: reader('content', 'blsi:n:', 'print-bytes verbose quiet silent bytes: ignore-initial:'),
    od: reader('content', 'abcdfilosvxA:j:N:t:w?', 'address-radix: skip-bytes: read-bytes: format: width?'),
    hexdump: reader('content', 'bcCdovxn:s:e:', 'canonical length: skip:'),
    xxd: reader('content', 'abeipuc:g:l:s:', '', { maxOperands: 1 }),
    strings: reader('content', '#afn:t:e:', 'all bytes: radix:'),
    base64: reader('content', 'dDw:', 'decode wrap:', { maxOperands: 1 }),
    cksum: checksum,
    md5sum: checksum,
    shasum: checksum,
    sha1sum: checksum,
    sha256sum: checksum,
    sha512sum: checksum,

    grep,
    egrep: grep,
    fgrep: grep,
    rg: reader(
      'content',
      '0.abcFHhiIlLnNopPqsSuUvVwxe:f<g:t:T:m:A:B:C:d:E:j:M:r:',
      `regexp: file< glob: iglob: glob-case-insensitive type: type-not: type-add: type-list max-count: after-context:
       before-context: context: context-separator: no-context-separator max-depth: maxdepth: max-filesize: max-columns:
       max-columns-preview encoding: threads: replace: sort: sortr: sort-files color: colors: engine: ignore-file< text
       binary byte-offset case-sensitive ignore-case smart-case column no-column count count-matches include-zero crlf
       files files-with-matches files-without-match fixed-strings follow heading no-heading hidden no-hidden invert-match
       json line-number no-line-number line-regexp word-regexp multiline multiline-dotall no-config no-filename
       with-filename no-ignore no-ignore-vcs no-ignore-dot no-ignore-parent no-ignore-global no-messages no-require-git
       null null-data one-file-system only-matching passthru pcre2 pretty quiet stats trim unrestricted vimgrep
       line-buffered`,
      { follows: ['-L', '--follow'] },
    ),
    sed: reader(
      'content',
      'nErsuze:',
      'quiet silent regexp-extended separate unbuffered null-data posix sandbox expression:',
    ),
    awk,
    gawk: awk,
    mawk: awk,
    jq: reader(
      'content',
      'acCejMnrRsS',
      `compact-output null-input raw-input slurp raw-output raw-output0 join-output ascii-output sort-keys color-output
       monochrome-output tab indent: exit-status stream seq unbuffered arg: argjson: slurpfile< rawfile<`,
    ),

    tr: reader('text', 'cCdst', 'complement delete squeeze-repeats truncate-set1'),
    basename: reader('text', 'azs:', 'multiple suffix: zero'),
    dirname: reader('text', 'z', 'zero'),
    seq: reader('text', '#wf:s:', 'equal-width format: separator:'),
    sleep: reader('text', ''),
    which: reader('text', 'as', 'all'),
    whereis: reader('text', 'bms'),
    type: reader('text', 'afptP'),
    pwd: reader('text', 'LP'),
    wait: reader('text', ''),
    id: reader('text', 'gGnru', 'group groups name real user'),
    groups: reader('text', ''),
    whoami: reader('text', ''),
    uname: reader('text', 'aimnoprsv', 'all kernel-name kernel-release machine operating-system'),
    arch: reader('text', '', '', { maxOperands: 0 }),
    hostname: reader('text', 'fs', 'fqdn short', { maxOperands: 0 }),
    nproc: reader('text', '', 'all'),
    uptime: reader('text', 'ps', 'pretty since', { maxOperands: 0 }),
    free: reader('text', 'bkmghtw', 'human total wide'),
    date: reader('text', 'uRI?d:r:', 'utc universal date: iso-8601? rfc-3339: rfc-email reference:'),
  }),
);
