export { DELETE, GET, PATCH, POST } from "@/app/api/[...path]/route.ts";
