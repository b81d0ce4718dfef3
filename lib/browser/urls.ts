// A page may put a URL anywhere in a label or a message, also with no space before it.

const URL_IN_TEXT = /(:\/\/)(?:[^\s/?#]*@)?([^\s?#]*)[^\s"'`)]*/g;
const DATA_URL = /data:[\w/+.;=-]{0,128},\S*/g;
/** The query or the fragment of a relative URL, as in "map.png?1234" and "tiles?token=1234". */
const OF_A_RELATIVE_URL = /((?<=\.[a-z][a-z\d]{1,4})[?#]|\?[\w%.[\]-]{1,128}=)[^\s"'`)]*/gi;
/** As in "app.js;jsessionid=1234". */
const PATH_PARAMETER = /;[\w%.-]{1,128}=[^\s/"'`)]*/g;

export const withoutPathParameters = (path: string): string => path.replace(PATH_PARAMETER, '');

/** A text whose URLs have no credentials, parameters, query or fragment. */
export function withoutSecrets(text: string): string {
  return withoutPathParameters(
    text.replace(DATA_URL, 'data:').replace(URL_IN_TEXT, '$1$2').replace(OF_A_RELATIVE_URL, ''),
  );
}
