// For drizzle-kit, which looks for tables among a module's exports. CommonJS can export them without listing them.
module.exports = require(`./drivers/${process.env.DIALECT ?? "sqlite"}-schema.ts`).tables;
