export function POST() {
  return new Response("{}", { status: 201, headers: { "content-type": "application/json" } });
}
