// scripts/bundle.js replaces the compiled form of this file with the library itself.

export { WebSocket } from 'ws';
