// The default validator would send this service's address to swagger.io.
SwaggerUIBundle({ url: "openapi.json", dom_id: "#api", validatorUrl: null });
