const { ModelProto, TensorProto } = require('onnx-proto').onnx;

const { FLOAT } = TensorProto.DataType;

function weights(name, dims) {
  const values = Float32Array.from({ length: dims[0] * dims[1] }, (_, i) => Math.sin(i * i) / 16);
  return { name, dims, dataType: FLOAT, rawData: new Uint8Array(values.buffer) };
}

function tensor(name, columns) {
  const dim = [{ dimParam: 'rows' }, { dimValue: columns }];
  return { name, type: { tensorType: { elemType: FLOAT, shape: { dim } } } };
}

/** The bytes of a model from `x` to `y`, in which `big_matmul` does most of the arithmetic. Names start with `prefix`. */
function model(prefix, width) {
  const node = (name, opType, input, output) => ({
    name: name && prefix + name,
    opType,
    input,
    output: [output],
  });
  const graph = {
    name: 'test',
    input: [tensor('x', width)],
    output: [tensor('y', 4)],
    initializer: [weights('big', [width, width]), weights('small', [width, 4])],
    node: [
      node('big_matmul', 'MatMul', ['x', 'big'], 'a'),
      node('"odd" & name', 'Sin', ['a'], 'b'),
      node('small_matmul', 'MatMul', ['b', 'small'], 'c'),
      node('', 'Cos', ['c'], 'y'),
    ],
  };
  return ModelProto.encode({ irVersion: 8, opsetImport: [{ version: 17 }], graph }).finish();
}

module.exports = { model };
