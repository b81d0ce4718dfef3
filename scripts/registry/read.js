// Reads what the layer needs from vk.xml, Khronos's registry of the Vulkan API.
const fs = require('node:fs');
const { DOMParser } = require('@xmldom/xmldom');

const SCALAR_BYTES = { uint16_t: 2, int32_t: 4, uint32_t: 4, float: 4, uint64_t: 8, size_t: 8 };
const POINTER_BYTES = 8;

/** The child elements with this tag, less those that only Vulkan SC has. */
const children = (node, tag) =>
  [...node.childNodes].filter(
    (child) => child.tagName === tag && (child.getAttribute('api') ?? 'vulkan').split(',').includes('vulkan'),
  );
const textOf = (node, tag) => children(node, tag)[0]?.textContent;
const nameOf = (node) => node.getAttribute('name') ?? node.getElementsByTagName('name')[0].textContent;
const isPointer = (node) =>
  [...node.childNodes].some((child) => child.nodeType === child.TEXT_NODE && child.data.includes('*'));
const roundUp = (value, step) => Math.ceil(value / step) * step;

class Registry {
  #root;
  #types;
  /** The core versions and extensions that are part of Vulkan, as against disabled or for Vulkan SC. */
  #parts;

  constructor(file) {
    this.#root = new DOMParser().parseFromString(fs.readFileSync(file, 'utf8'), 'text/xml').documentElement;
    const types = children(children(this.#root, 'types')[0], 'type');
    this.#types = new Map(types.map((type) => [nameOf(type), type]));
    const extensions = children(children(this.#root, 'extensions')[0], 'extension');
    this.#parts = [
      ...children(this.#root, 'feature'),
      ...extensions.filter((extension) => extension.getAttribute('supported').split(',').includes('vulkan')),
    ];
  }

  /** As in "1.4.341". */
  get version() {
    const [, release] = /\(0, (\d+, \d+),/.exec(this.#types.get('VK_HEADER_VERSION_COMPLETE').textContent);
    return `${release.replace(', ', '.')}.${/\d+$/.exec(this.#types.get('VK_HEADER_VERSION').textContent)}`;
  }

  get vendorSuffixes() {
    return children(children(this.#root, 'tags')[0], 'tag').map((tag) => tag.getAttribute('name'));
  }

  /** Every vkCmd command, aliases too. `parameters` follow the command buffer, each as `{ type, bytes }`. */
  commands() {
    const all = children(children(this.#root, 'commands')[0], 'command');
    const byName = new Map(all.map((command) => [nameOf(command), command]));
    const resolve = (command) =>
      command.hasAttribute('alias') ? resolve(byName.get(command.getAttribute('alias'))) : command;
    return this.#required('command')
      .filter((name) => name.startsWith('vkCmd'))
      .map((name) => {
        const command = resolve(byName.get(name));
        return {
          name,
          tasks: command.getAttribute('tasks').split(','),
          result: textOf(children(command, 'proto')[0], 'type'),
          parameters: children(command, 'param')
            .slice(1)
            .map((parameter) =>
              isPointer(parameter) || parameter.textContent.includes('[')
                ? { type: 'pointer', bytes: POINTER_BYTES }
                : { type: textOf(parameter, 'type'), ...this.#layoutOf(textOf(parameter, 'type')) },
            ),
        };
      });
  }

  /** The structures that may be chained to `parent`, each with its sType and its size on a 64-bit system. */
  structuresExtending(parent) {
    const values = this.#enumValues();
    return this.#required('type')
      .filter((name) => this.#types.get(name)?.getAttribute('structextends')?.split(',').includes(parent))
      .map((name) => {
        const typeName = children(this.#types.get(name), 'member')[0].getAttribute('values');
        return { name, type: values.get(typeName), bytes: this.#layoutOf(name).bytes };
      });
  }

  #required(tag) {
    const items = this.#parts
      .flatMap((part) => children(part, 'require'))
      .flatMap((list) => children(list, tag));
    return [...new Set(items.map((item) => item.getAttribute('name')))].sort();
  }

  #enumValues() {
    const values = new Map();
    for (const item of this.#root.getElementsByTagName('enum')) {
      const [name, offset] = [item.getAttribute('name'), item.getAttribute('offset')];
      if (item.hasAttribute('value')) values.set(name, Number(item.getAttribute('value')));
      if (offset === null) continue;
      const extension = item.getAttribute('extnumber') ?? item.parentNode.parentNode.getAttribute('number');
      values.set(name, 1e9 + (extension - 1) * 1000 + Number(offset));
    }
    return values;
  }

  #layoutOf(name) {
    const scalar = (bytes) => ({ bytes, alignment: bytes });
    if (name in SCALAR_BYTES) return scalar(SCALAR_BYTES[name]);
    const type = this.#types.get(name);
    if (type.hasAttribute('alias')) return this.#layoutOf(type.getAttribute('alias'));
    switch (type.getAttribute('category')) {
      case 'handle':
      case 'funcpointer':
        return scalar(POINTER_BYTES);
      case 'enum':
        return scalar(4);
      case 'basetype':
      case 'bitmask':
        return this.#layoutOf(textOf(type, 'type'));
      case 'struct':
        return this.#layoutOfStructure(type);
      default:
        throw new Error(`The size of ${name} is not known.`);
    }
  }

  #layoutOfStructure(structure) {
    let [bytes, alignment] = [0, 1];
    for (const member of children(structure, 'member')) {
      if (/<\/name>[[:]/.test(String(member)))
        throw new Error(`Arrays and bit fields are not handled: ${member}`);
      const own = this.#layoutOf(isPointer(member) ? 'size_t' : textOf(member, 'type'));
      bytes = roundUp(bytes, own.alignment) + own.bytes;
      alignment = Math.max(alignment, own.alignment);
    }
    return { bytes: roundUp(bytes, alignment), alignment };
  }
}

module.exports = { Registry };
