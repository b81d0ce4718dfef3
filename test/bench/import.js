// A test program is evaluated from text, where import() does not work.
module.exports = (name) => import(name);
