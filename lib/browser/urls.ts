const URL_IN_TEXT = /\b([a-z][a-z\d+.-]{0,31}:\/\/)(?:[^\s/?#]*@)?([^\s?#]*)[^\s"'`)]*/gi;
const DATA_URL = /\bdata:[\w/+.;=-]{0,128},\S*/g;
/** The query of a relative URL, as in "map.png?token=1". */
const QUERY = /\?[\w%.[\]-]{1,128}=[^\s"'`)]*/g;

/** A text whose URLs have no credentials, query or fragment. A page may put a URL into any label or message. */
export function withoutSecrets(text: string): string {
  return text.replace(DATA_URL, 'data:').replace(URL_IN_TEXT, '$1$2').replace(QUERY, '');
}
