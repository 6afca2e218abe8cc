// The default ids hash absolute paths, so the committed build would differ from one checkout to the next.
module.exports = { optimization: { moduleIds: "natural", chunkIds: "natural" } };
