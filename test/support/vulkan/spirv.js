// The smallest valid shaders, assembled here so that the tests need no compiler.

const instruction = (opcode, ...words) => [((words.length + 1) << 16) | opcode, ...words];

function string(text) {
  const bytes = Buffer.alloc((Buffer.byteLength(text) + 4) & ~3);
  bytes.write(text);
  return Array.from({ length: bytes.length / 4 }, (_, i) => bytes.readUInt32LE(4 * i));
}

/** A shader that does nothing. Its function is called `name` if that is given. */
function emptyShader({ stage = 'compute', entryPoint = 'main', name, localSize = 1 } = {}) {
  const [main, voidType, functionType, label] = [1, 2, 3, 4];
  const compute = stage === 'compute';
  return Uint32Array.from(
    [
      [0x07230203, 0x00010000, 0, label + 1, 0],
      instruction(17, 1), // OpCapability Shader
      instruction(14, 0, 1), // OpMemoryModel Logical GLSL450
      instruction(15, compute ? 5 : 0, main, ...string(entryPoint)), // OpEntryPoint
      compute ? instruction(16, main, 17, localSize, 1, 1) : [], // OpExecutionMode LocalSize
      name ? instruction(5, main, ...string(name)) : [], // OpName
      instruction(19, voidType), // OpTypeVoid
      instruction(33, functionType, voidType), // OpTypeFunction
      instruction(54, voidType, main, 0, functionType), // OpFunction
      instruction(248, label), // OpLabel
      instruction(253), // OpReturn
      instruction(56), // OpFunctionEnd
    ].flat(),
  );
}

module.exports = { emptyShader };
